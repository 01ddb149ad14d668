import json

from ..options import DesignArgument, JsonOption, SetOption


def command(
    design: DesignArgument = "paper", overrides: SetOption = None, as_json: JsonOption = False
) -> None:
    """Print a commented design file."""
    from ...design import load_design, to_toml

    chosen = load_design(design, overrides)
    if as_json:
        print(json.dumps(chosen.resolved(), indent=2))
    else:
        print(to_toml(chosen), end="")
