"""Word error rate and CPU time of speech models on synthesised telephone calls (fiction).

python -m benchmarks.voice_mail [MODEL...]
"""

import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from scipy.signal import resample_poly

from beliefgraph.language.speech import transcribe

VOICES = ["ljspeech/medium/en_US-ljspeech-medium.onnx", "john/medium/en_US-john-medium.onnx"]
CALLS = [
    "This is the night watchman at the east quay. The crane operators walked out at dawn, and"
    " nobody is unloading the grain ship. Pickets have blocked the gate with a lorry.",
    "I am calling about the fuel depot. There was no fire, whatever the radio says. The smoke came"
    " from a barge that was burning old rope, and the police have already left.",
    "The union met the harbour board last night but did not reach a deal. They will probably talk"
    " again on Thursday. Customs officers deny that they mean to join the strike.",
]
NOISE = 0.1
"""The line's hiss as a share of the speech's loudness: 20 dB below it."""


def record(folder: Path) -> list[tuple[Path, str]]:
    chance = np.random.default_rng(0)
    calls = []
    for name in VOICES:
        files = (f"en/en_US/{name}{ending}" for ending in ("", ".json"))
        voice = PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", f) for f in files))
        for text in CALLS:
            parts = list(voice.synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0)))
            sound = np.concatenate([np.pad(part.audio_float_array, 5000) for part in parts])
            sound = resample_poly(0.7 * sound, 8000, parts[0].sample_rate)
            path = folder / f"{len(calls)}.wav"
            noise = chance.normal(0, NOISE * sound.std(), len(sound))
            soundfile.write(path, sound + noise, 8000, "ULAW")
            calls.append((path, text))
    return calls


def words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower().replace("harbor", "harbour"))


def edits(said: list[str], heard: list[str]) -> int:
    row = list(range(len(heard) + 1))
    for number, word in enumerate(said, 1):
        above, row = row, [number]
        for at, other in enumerate(heard):
            row.append(min(above[at] + (word != other), above[at + 1] + 1, row[-1] + 1))
    return row[-1]


def main(models: list[str]) -> None:
    with TemporaryDirectory() as folder:
        calls = record(Path(folder))
        seconds = sum(soundfile.info(path).duration for path, _ in calls)
        total = sum(len(words(text)) for _, text in calls)
        for model in models:
            transcribe(calls[0][0], "loading", model)
            start = time.process_time()
            wrong = sum(edits(words(t), words(transcribe(p, p.name, model))) for p, t in calls)
            cost = (time.process_time() - start) / seconds
            print(f"{model}: {wrong} of {total} words wrong, {cost:.2f} CPU s per s of sound")


if __name__ == "__main__":
    main(sys.argv[1:] or [f"openai/whisper-{size}" for size in ("tiny", "base", "small")])
