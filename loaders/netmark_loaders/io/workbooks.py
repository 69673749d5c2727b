"""Convert a worksheet of an Excel workbook to tab-separated text."""

import csv
import io
import zipfile
from typing import IO

lazy from python_calamine import CalamineSheet


def is_workbook(stream: IO[bytes]) -> bool:
    """Return whether `stream` starts an .xlsx, .xlsb or .xls file."""
    signature = stream.read(4)
    if signature == b"PK\x03\x04":
        return any(name.startswith("xl/workbook.") for name in zipfile.ZipFile(stream).namelist())
    return signature == b"\xd0\xcf\x11\xe0"


def format_worksheet(worksheet: CalamineSheet) -> str:
    """Return tab-separated text in which a cell merged over several rows is in each of them."""
    rows = worksheet.to_python()
    top, left = worksheet.start or (0, 0)
    for (first_row, column), (last_row, _) in worksheet.merged_cell_ranges or ():
        if first_row >= top and left <= column < left + worksheet.width:
            for row in rows[first_row - top + 1 : last_row - top + 1]:
                row[column - left] = rows[first_row - top][column - left]
    text = io.StringIO()
    text.write("\n" * top)  # keeps the worksheet's row numbers for messages and `header_row`
    writer = csv.writer(text, "excel-tab")
    for row in rows:
        writer.writerow(
            [repr(cell).removesuffix(".0") if type(cell) is float else cell for cell in row]
        )
    return text.getvalue()
