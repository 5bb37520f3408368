"""Saving a composite as a picture and as a page to print."""

import io
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from facerecall.faces.photographs import png_bytes
from facerecall.plumbing.files import write_whole

_A4_INCHES = (8.27, 11.69)


def save_composite(image: Image.Image, png: Path, caption: str) -> tuple[Path, Path]:
    """Write that PNG file, and an A4 PDF of the same name."""
    page = Figure(figsize=_A4_INCHES)
    axes = page.add_axes((0.14, 0.24, 0.72, 0.66))
    axes.imshow(image.convert("RGB"), interpolation="none")
    axes.set_axis_off()
    page.text(0.5, 0.2, caption, ha="center", size=13, parse_math=False)
    page.text(0.5, 0.175, "A computer-made likeness, not a photograph.", ha="center", size=10)
    pdf = io.BytesIO()
    page.savefig(pdf, format="pdf")
    write_whole(png, png_bytes(image, caption))
    write_whole(png.with_suffix(".pdf"), pdf.getvalue())
    return png, png.with_suffix(".pdf")
