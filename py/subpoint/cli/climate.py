"""`subpoint climate`: a gateway list with each site's climate, from the ITU's maps in `itur`."""

import argparse
import sys

from subpoint.cli.files import naming, read_text, write_download
from subpoint.cli.terminal import printable
from subpoint.core.errors import InputError
from subpoint.formats.sites.gateways import read_gateways
from subpoint.formats.sites.gateways_out import write_gateways_csv
from subpoint.native.host import installed_maps
from subpoint.scene.hardware_edits import with_mapped_climates


def main(options: argparse.Namespace) -> int:
    """Write the gateway list as CSV with each site's climate, to `--out` or standard output."""
    with naming(options.gateways):
        read = read_gateways(read_text(options.gateways))
        if read.rejected:
            raise InputError(f"line {read.rejected[0].line}: {read.rejected[0].reason}")
    filled = with_mapped_climates(read.gateways, installed_maps())
    for warning in read.warnings:
        print(printable(warning), file=sys.stderr)
    if options.out:
        write_download(options.out, {"text": write_gateways_csv(filled)})
    else:
        sys.stdout.write(write_gateways_csv(filled))
    return 0
