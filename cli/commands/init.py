import json

from ...signals.coding import Coding
from ..options import (
    CodesOption,
    DesignArgument,
    FullScaleOption,
    JsonOption,
    OffsetBinaryOption,
    RadixOption,
    SetOption,
    keys_set,
)
from ..workload_options import BaudOption, ChannelOption, DOption, FitXOption, SnrOption


def command(
    design: DesignArgument = "paper",
    x: FitXOption = None,
    d: DOption = None,
    channel: ChannelOption = None,
    baud: BaudOption = None,
    snr: SnrOption = None,
    full_scale: FullScaleOption = None,
    codes: CodesOption = False,
    offset_binary: OffsetBinaryOption = False,
    radix: RadixOption = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a commented design file; with --x and --d, or --channel, one fitted to those."""
    from ...design import load_design, to_toml

    chosen, coding = load_design(design, overrides), Coding(codes, offset_binary, radix, full_scale)
    coding.require_x(x, d)
    if not (x or channel or baud or snr is not None):
        print(json.dumps(chosen.resolved(), indent=2) if as_json else to_toml(chosen).rstrip())
        return

    from ...common.errors import CheckError
    from ...common.progress import notice
    from ...flows.fit import fit
    from ...report.fit import design_file, summary

    result = fit(
        chosen,
        x,
        d,
        keep=keys_set(overrides),
        coding=coding,
        channel=channel,
        baud=baud,
        snr_db=snr,
    )
    print(
        json.dumps(result.design.resolved(), indent=2) if as_json else design_file(result).rstrip()
    )
    notice(f"{summary(result)}.")
    for finding in result.findings:
        notice(f"warning: {finding.message}")
    if result.complaint:
        raise CheckError(result.complaint)
