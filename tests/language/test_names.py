import pytest

from beliefgraph.language.names import likely_same, name_key


@pytest.mark.parametrize(
    "spellings",
    [
        ["Port Averly", "PORT AVERLY", "port  averly", "Port-Averly", "Port Averly's"],
        ["José Núñez", "Jose Nunez", "Mr. José Núñez", "Jose\u0301 Nu\u0301n\u0303ez"],
        ["the U.S.", "US", "United States", "U.S.A."],
        ["APT28", "APT 28", "apt-28"],
        ["Mazar-i-Sharif", "Mazar-e-Sharif", "Mazar-e Sharif"],
        ["al-Qaeda", "Al Qaida", "al-Qa'ida"],
        ["St. Petersburg", "Saint Petersburg"],
        ["Hale & Sons Ltd.", "Hale and Sons Limited"],
        ["Ministry of Defence", "the Ministry of Defense"],
        ["evil.example.org", "evil[.]example[.]org", "EVIL.example.org"],
    ],
)
def test_spellings_of_one_name_share_a_key(spellings):
    assert len(set(map(name_key, spellings))) == 1


@pytest.mark.parametrize(
    "names",
    [
        ["APT28", "APT29", "APT2"],
        ["Mr Reyes", "Mrs Reyes"],
        ["Port Averly", "Port Avery"],
        ["C", "C++", "C#"],
        ["10.1.11.1", "10.11.1.1"],
        ["a-b.example.org", "ab.example.org"],
        ["Congo", "DR Congo"],
        ["北京", "南京"],
        ["???", "!!!"],
    ],
)
def test_other_names_do_not(names):
    assert len(set(map(name_key, names))) == len(names)


def test_near_spellings_are_suggested_and_other_names_are_not():
    names = ["Port Averly", "Port Averley", "PORT AVERLY", "APT28", "APT29", "Novak, Jan"]
    names += ["Jan Novak", "North Harbour Union", "South Harbour Union"]
    pairs = [{name_key(pair.first), name_key(pair.second)} for pair in likely_same(names)]
    assert sorted(map(sorted, pairs)) == [["jannovak", "novakjan"], ["portaverley", "portaverly"]]


def test_initials_are_suggested_below_a_slip_of_one_letter():
    found = likely_same(["Averly Port Authority", "APA", "Averly Port Autority"])
    assert (found[0].first, found[0].second) == ("Averly Port Authority", "Averly Port Autority")
    assert {pair.first for pair in found[1:]} == {"APA"}
