"""What-if with text, read by the real models. The report is fiction."""

import pytest


def test_a_supposed_report_counts_as_it_would_once_ingested(harbour):
    text = "Dock workers at Port Averly went on strike."
    harbour.ingest({"text": "Port Averly's dockers may be on strike.", "source": "Wire"}, "harbour")
    reports = [{"id": "r", "text": text, "source": "Wire"}]
    supposed = harbour.inquiry.what_if("harbour", reports)
    before = harbour.assess("harbour")["delay"].belief
    harbour.ingest(reports, "harbour")
    after = harbour.assess("harbour")["delay"].belief
    assert supposed.hypotheses[1].belief == pytest.approx(after)
    assert after > before
    without = harbour.inquiry.what_if("harbour", remove="r")
    assert without.hypotheses[1].belief == pytest.approx(before)
