import re
import runpy
from pathlib import Path


def test_the_embedding_example_cancels_its_echo(capsys):
    runpy.run_path(Path(__file__).parents[2] / "examples" / "embed.py")
    assert float(re.search(r"(\S+) dB", capsys.readouterr().out)[1]) > 35
