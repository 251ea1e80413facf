import re
import sys
from email.message import EmailMessage
from functools import cache

import numpy as np
import pytest
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from scipy.signal import resample_poly

from beliefgraph.errors import UnavailableError
from tests.ingest.inputs.reading import read, refusal

MESSAGE = "The workers at the port are on strike. The ships cannot leave."


@pytest.fixture(autouse=True)
def small_model(monkeypatch):
    monkeypatch.setenv("BELIEFGRAPH_SPEECH_MODEL", "openai/whisper-tiny")


@cache
def voice():
    name = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    files = [hf_hub_download("rhasspy/piper-voices", file) for file in (name, f"{name}.json")]
    return PiperVoice.load(*files)


def spoken(text):
    """Return a text as Piper says it, without its randomness, at 16,000 samples a second."""
    parts = list(voice().synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0)))
    sound = np.concatenate([np.pad(part.audio_float_array, 5000) for part in parts])
    return resample_poly(0.8 * sound, 16_000, parts[0].sample_rate)


@pytest.fixture(scope="module")
def speech():
    return spoken(MESSAGE)


def heard(record):
    return set(re.findall(r"\w+", record.text.lower()))


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype"),
    [("phone.wav", 8000, 1, "ULAW"), ("stereo.mp3", 44_100, 2, None)],
)
def test_a_voice_mail_becomes_a_report(tmp_path, speech, name, rate, channels, subtype):
    left_open = np.pad(speech, (0, 35 * 16_000))
    sound = np.column_stack([resample_poly(left_open, rate, 16_000)] * channels)
    soundfile.write(tmp_path / name, sound, rate, subtype)
    (record,) = read(tmp_path / name)
    assert record.text == MESSAGE
    assert record.id.startswith("voice-")


def test_a_long_attached_recording_is_heard_to_its_end(tmp_path, speech):
    sound = np.concatenate([speech] * 7 + [spoken("The police have closed the main road.")])
    assert len(sound) > 30 * 16_000
    soundfile.write(tmp_path / "a.wav", sound, 16_000)
    message = EmailMessage()
    message["From"] = "phone@port.invalid"
    message.add_attachment((tmp_path / "a.wav").read_bytes(), "audio", "wav", filename="call.wav")
    (record,) = read(tmp_path / "a.eml", bytes(message))
    assert record.source == "phone@port.invalid"
    assert heard(record) >= {"strike", "police"}


SECONDS = np.arange(5 * 16_000) / 16_000
NO_SPEECH = {
    "nothing": np.zeros(0),
    "silence": 0 * SECONDS,
    "hiss": np.random.default_rng(0).normal(0, 0.05, len(SECONDS)),
    "gusts": np.random.default_rng(0).normal(0, 0.1, len(SECONDS)) * (SECONDS % 1.3 < 0.4),
    "busy tone": 0.3 * np.sin(2 * np.pi * 425 * SECONDS) * (SECONDS % 1 < 0.5),
}


@pytest.mark.parametrize("sound", NO_SPEECH)
def test_no_words_are_made_up(tmp_path, sound):
    soundfile.write(tmp_path / "a.wav", NO_SPEECH[sound], 16_000)
    assert refusal(tmp_path / "a.wav") == "a.wav: no speech can be heard in it."


def test_what_is_no_recording_is_named(tmp_path):
    assert "is not a WAV" in refusal(tmp_path / "a.wav", "words")


def test_without_the_extra_the_message_gives_the_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "soundfile", None)
    with pytest.raises(UnavailableError, match=r"pip install 'beliefgraph\[voice\]'"):
        read(tmp_path / "a.wav", "x")
