"""A warm caption beside transformers: the same weights and prompt, one tile, bf16."""

from benchmarks.common import in_turns, memory_of, photos
from benchmarks.reference import Reference
from captioner_app import Captioner

if __name__ == "__main__":
    ours, theirs = Captioner("", "cpu"), Reference()
    seconds = in_turns(photos("test", 30), ours=ours.describe, theirs=lambda path: theirs.captions([path]))
    print(f"Captioner {seconds['ours']:.3f} s, transformers {seconds['theirs']:.3f} s")
    print(f"{seconds['theirs'] / seconds['ours']:.2f} times faster")
    print(f"peak memory {max(memory_of('describe', '--model', 'smolvlm-500m', *photos('test', 10))):.0f} MB")
