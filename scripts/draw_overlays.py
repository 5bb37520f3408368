"""Draw the project's own glasses, hats and facial hair into stimuli/overlays."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy.interpolate import splev, splprep
from scipy.ndimage import gaussian_filter

from facerecall.faces.appearance.overlays import TEMPLATE_ANCHORS, TEMPLATE_SIZE

FOLDER = Path(__file__).parents[1] / "stimuli/overlays"
FINE = 3  # everything is drawn this many times larger, then shrunk
WIDTH, HEIGHT = TEMPLATE_SIZE
Y, X = np.mgrid[:HEIGHT, :WIDTH].astype(float)


def mirrored(left):
    """A closed outline from its left half, which begins and ends on the midline."""
    return [*left, *[(WIDTH - x, y) for x, y in left[-2:0:-1]]]


def curve(points, closed=True):
    knots = np.array([*points, points[0]] if closed else points, float)
    spline = splprep(knots.T, s=0, per=closed, k=min(3, len(knots) - 1))[0]
    return [
        (x * FINE, y * FINE) for x, y in zip(*splev(np.linspace(0, 1, 400), spline), strict=True)
    ]


def mask(points, line=0, closed=True):
    """The filled outline, or a line of that width along it, from 0 to 1."""
    image = Image.new("L", (WIDTH * FINE, HEIGHT * FINE))
    draw = ImageDraw.Draw(image)
    if line:
        reach = line * FINE / 2
        for x, y in curve(points, closed):
            draw.ellipse((x - reach, y - reach, x + reach, y + reach), 255)
        draw.line(curve(points, closed), 255, round(line * FINE))
    else:
        draw.polygon(curve(points), 255)
    return np.asarray(image.reduce(FINE)) / 255


def both_sides(half):
    return np.maximum(half, half[:, ::-1])


def layered(*layers):
    """Layers are (colour, shading, opacity), bottom first."""
    page = Image.new("RGBA", TEMPLATE_SIZE)
    for colour, shading, opacity in layers:
        rgb = np.multiply.outer(shading * np.ones_like(X), colour)
        pixels = np.clip(np.dstack([rgb, 255 * opacity]), 0, 255).astype(np.uint8)
        page.alpha_composite(Image.fromarray(pixels * (pixels[..., 3:] > 0)))
    return page


def shadow(opacity, drop, softness, strength):
    return (0, 0, 0), 1, strength * gaussian_filter(np.roll(opacity, drop, axis=0), softness)


def relief(opacity, softness, strength):
    """Lighter where a rounded edge faces up."""
    return 1 + strength * softness * np.gradient(gaussian_filter(opacity, softness), axis=0)


def glasses(lens, thickness, colour, tint=0.06):
    outer, inner = min(lens), max(lens)
    bridge = mask([(inner[0], 372), (300, 364), (WIDTH - inner[0], 372)], thickness, closed=False)
    arm = mask([(outer[0], 364), (128, 362), (108, 372)], thickness, closed=False)
    frame = both_sides(np.maximum.reduce([mask(lens, thickness), arm, bridge]))
    glare = 1 + 1.6 * np.clip((400 - Y) / 70, 0, 1) ** 2
    return layered(
        shadow(frame, 7, 4, 0.3),
        ((22, 25, 28), glare, tint * both_sides(mask(lens))),
        (colour, relief(frame, 1.5, 3), frame),
    )


def beanie(random):
    body = mask(
        mirrored([(300, 42), (200, 60), (118, 140), (92, 240), (110, 290), (200, 262), (300, 252)])
    )
    cuff = mask(
        mirrored(
            [
                (300, 196),
                (190, 206),
                (100, 240),
                (86, 270),
                (88, 318),
                (104, 330),
                (190, 290),
                (300, 278),
            ]
        )
    )
    angle = np.arcsin(np.clip((X - 300) / (225 * np.sqrt(np.clip((Y - 20) / 230, 0.02, 1))), -1, 1))
    wool = 1 + gaussian_filter(random.normal(0, 0.3, X.shape), 0.9)
    light = (0.55 + 0.6 * np.cos(angle)) * wool
    return layered(
        shadow(cuff, 12, 7, 0.5 * (np.abs(X - 300) < 185)),
        ((58, 62, 74), light * (1 + 0.1 * np.sin(70 * angle)) * (1.25 - Y / 500), body),
        shadow(cuff, -4, 3, 0.5 * body),
        ((58, 62, 74), light * (1 + 0.2 * np.sin(56 * angle)) * relief(cuff, 5, 1), cuff),
    )


def cap(random):
    crown = mask(
        mirrored([(300, 62), (205, 74), (128, 135), (98, 230), (98, 305), (190, 270), (300, 250)])
    )
    peak = mask(
        mirrored(
            [(300, 222), (200, 234), (122, 272), (92, 318), (104, 328), (190, 298), (300, 286)]
        )
    )
    seams = both_sides(mask([(300, 64), (220, 110), (178, 240)], 2, closed=False))
    seams += mask([(300, 64), (300, 150), (300, 230)], 2, closed=False)
    cloth = 1 + gaussian_filter(random.normal(0, 0.1, X.shape), 0.6)
    dome = 0.6 + 0.75 * np.exp(-(((X - 300) / 150) ** 2) - ((Y - 130) / 130) ** 2)
    return layered(
        shadow(peak, 26, 14, 0.55 * np.clip((190 - np.abs(X - 300)) / 20, 0, 1)),
        ((40, 56, 92), dome * cloth * (1 - 0.35 * seams), crown),
        shadow(peak, -3, 3, 0.5 * crown),
        (
            (40, 56, 92),
            cloth * (0.7 + 0.6 * np.exp(-(((X - 300) / 130) ** 2))) * relief(peak, 3, 1.2),
            peak,
        ),
    )


def whiskers(area, random, length, count, undercoat):
    """Single hairs, in greys around 128, which the renderer tints to the colour of the hair.

    They thin out toward the cheeks and lips, lie in tufts, and are lit from above.
    """

    def patches(size):
        noise = gaussian_filter(random.normal(size=X.shape), size)
        return noise / noise.std()

    clear_of_lips = (1 - gaussian_filter(LIPS, 3)) ** 3
    soft = gaussian_filter(area, 5) ** 0.6 * gaussian_filter(area, 9 + length / 3) ** 1.5
    density = soft * clear_of_lips * np.exp(0.25 * patches(9)) * np.clip((Y - 380) / 190, 0.25, 1)
    on_lip = np.clip((570 - Y) / 20, 0, 1) * np.clip((100 - np.abs(X - 300)) / 20, 0, 1)
    lean = on_lip * (X - 300) / 90 + (1 - on_lip) * (300 - X) / 420 + 0.22 * patches(6)
    shine = np.exp(-(((X - 300) / 150) ** 2)) * np.clip((700 - Y) / 70, 0, 1)
    light = (0.72 + 0.5 * shine) * np.exp(0.16 * patches(3))
    page = layered(((84, 84, 84), light, undercoat * np.minimum(density, 1) ** 1.5))
    for depth in (0.7, 1.0, 1.5):  # deeper hairs are darker
        hairs = Image.new("RGBA", (WIDTH * FINE, HEIGHT * FINE), (110, 110, 110, 0))
        draw = ImageDraw.Draw(hairs)
        for spot in random.choice(X.size, count // 3, p=density.ravel() / density.sum()):
            root = divmod(spot, WIDTH)
            size = length * random.uniform(0.4, 1.3) * (0.4 + 0.6 * soft[root])
            size *= 1 - 0.45 * on_lip[root]
            angles = (
                lean[root] + random.normal(0, 0.3) + random.normal(0, 0.7) * np.linspace(-1, 1, 6)
            )
            steps = size / 6 * np.column_stack([np.sin(angles), np.cos(angles)])
            path = root[::-1] + random.random(2) + np.cumsum(steps, axis=0) - steps.sum(axis=0) / 3
            grey = int(min(110 * depth * light[root] * random.lognormal(0, 0.35), 255))
            draw.line((FINE * path).ravel().tolist(), (grey, grey, grey, 215), 2)
        page.alpha_composite(hairs.reduce(FINE).filter(ImageFilter.GaussianBlur(0.35)))
    return page.convert("LA")


def template():
    page = Image.new("RGBA", TEMPLATE_SIZE, "white")
    draw = ImageDraw.Draw(page)
    head = mirrored(
        [(300, 105), (170, 150), (112, 300), (113, 435), (140, 580), (215, 660), (300, 683)]
    )
    draw.line([(x / FINE, y / FINE) for x, y in curve(head)], "grey", 2)
    for x, y in TEMPLATE_ANCHORS:
        draw.ellipse((x - 4, y - 4, x + 4, y + 4), "red")
    return page


LIPS = mask(mirrored([(300, 540), (270, 539), (230, 558), (262, 584), (300, 591)]))
MOUSTACHE = mask(mirrored([(300, 503), (260, 502), (224, 526), (212, 564), (246, 548), (300, 538)]))
CHIN = mask(mirrored([(300, 596), (250, 590), (220, 550), (210, 600), (238, 668), (300, 692)]))
JAW = mask(
    mirrored(
        [
            (300, 596),
            (245, 590),
            (212, 545),
            (160, 505),
            (122, 420),
            (112, 450),
            (130, 570),
            (200, 668),
            (300, 700),
        ]
    )
)


def main():
    random = np.random.default_rng(1)
    circle = [(216 + 58 * np.cos(a), 382 + 52 * np.sin(a)) for a in np.arange(8) * np.pi / 4]
    square = [
        (152, 352),
        (215, 345),
        (274, 354),
        (279, 378),
        (266, 414),
        (215, 421),
        (162, 412),
        (150, 380),
    ]
    drop = [
        (146, 354),
        (215, 340),
        (274, 350),
        (281, 378),
        (255, 425),
        (200, 443),
        (155, 422),
        (141, 385),
    ]
    drawings = {
        "glasses/round": glasses(circle, 4, (120, 104, 78)),
        "glasses/square": glasses(square, 10, (30, 27, 27)),
        "glasses/dark": glasses(drop, 6, (34, 32, 32), tint=0.9),
        "hat/beanie": beanie(random),
        "hat/cap": cap(random),
        "facial_hair/stubble": whiskers(np.maximum(JAW, MOUSTACHE), random, 4, 16000, 0.2),
        "facial_hair/moustache": whiskers(MOUSTACHE, random, 22, 2200, 0.5),
        "facial_hair/goatee": whiskers(np.maximum(CHIN, MOUSTACHE), random, 18, 7500, 0.5),
        "facial_hair/beard": whiskers(np.maximum(JAW, MOUSTACHE), random, 20, 18000, 0.65),
    }
    for name, image in drawings.items():
        (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        image.save(FOLDER / f"{name}.png", optimize=True)
    template().save(FOLDER.parents[1] / "docs/images/overlay-template.png", optimize=True)


if __name__ == "__main__":
    main()
