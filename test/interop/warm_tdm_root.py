"""Builds the Root of warm-tdm, whose constructor takes classes, with two row boards."""
import sys
from unittest import mock

# Its GUI widgets and its tuning algorithms require packages that Rogue does not, and define no register.
sys.modules.update({name: mock.MagicMock() for name in ('warm_tdm_api.widgets', 'simple_pid')})
import warm_tdm_api


def create_root():
    # The constructor of a column board is too slow for a test.
    options = warm_tdm_api.WarmTdmArgparse().parse_args(['--columnBoards', '0', '--rowBoards', '2'])
    return warm_tdm_api.GroupRoot(**warm_tdm_api.arg_dict(options))
