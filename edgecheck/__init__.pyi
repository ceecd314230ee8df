"""The public names. Each is imported on first use, since imports take longer than a small job does."""

from .assembly import Assembly as Assembly
from .assembly import Hole as Hole
from .assembly import Placement as Placement
from .assembly import assemble as assemble
from .box import box_scenarios as box_scenarios
from .errors import EdgecheckError as EdgecheckError
from .errors import Problem as Problem
from .formula import GridCounts as GridCounts
from .formula import grid_counts as grid_counts
from .layout import LayoutCheck as LayoutCheck
from .layout import check_counts as check_counts
from .layout import check_layout as check_layout
from .missing import MissingPiece as MissingPiece
from .missing import MissingPieces as MissingPieces
from .missing import missing_pieces as missing_pieces
from .read import parse_piles as parse_piles
from .read import read_piles as read_piles
from .reading import Pile as Pile
from .reading import Reading as Reading
from .scan import Scan as Scan
from .scan import ScannedPicture as ScannedPicture
from .scan import Shape as Shape
from .scan import scan_pictures as scan_pictures
from .write.spreadsheet import to_csv as to_csv
from .write.stubs import to_html as to_html
