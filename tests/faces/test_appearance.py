import shutil

import numpy as np
import pytest
from PIL import Image, ImageEnhance

from facerecall import FaceSpace
from facerecall.faces.appearance.geometry import INDICES, Warp, least_area, remap, resized
from facerecall.faces.landmarks import find_mesh
from facerecall.faces.photographs import open_photograph
from facerecall.faces.recipe import MOVES, NOTCHES, Recipe
from support import facerecall


def pixels(picture):
    return np.asarray(picture.image, float)


def faces_of(space, count, seed=0, spread=1.0):
    rows = np.random.default_rng(seed).normal(0, spread, (count, space.dimensions))
    return [Recipe(weights=row) for row in rows]


def mesh_of(picture, tmp_path):
    """Landmarks as found in the drawn pixels, not as the model meant them."""
    return find_mesh(tmp_path / "drawn.png", picture.image.convert("RGB"))[:, :2]


def cheek(picture):
    left, right, chin = np.array(picture.points)
    spots = [0.7 * eye + 0.3 * chin for eye in (left, right)]
    return np.mean(
        [pixels(picture)[int(y) - 4 : int(y) + 4, int(x) - 4 : int(x) + 4] for x, y in spots],
        axis=(0, 1, 2),
    )


def test_sizes_follow_what_the_photographs_allow(colour_space, grey_space):
    for space, grid, full in (
        (colour_space, (256, 192, 3), (600, 800)),
        (grey_space, (128, 96), (96, 128)),
    ):
        drawn = space.render(np.zeros((2, space.dimensions)))
        assert (drawn.shape, drawn.dtype) == ((2, *grid), np.uint8)
        assert space.draw(faces_of(space, 1), "full")[0].image.size == full


def test_full_size_is_the_same_face_with_more_detail(colour_space):
    face = faces_of(colour_space, 1)[0].styled(hair=3, overlays={"glasses": "round"})
    small, large = (colour_space.draw([face], size)[0].image for size in ("grid", "full"))
    assert (
        np.abs(np.asarray(large.resize(small.size, Image.BOX), float) - np.asarray(small)).mean()
        < 2.5
    )
    enlarged = np.asarray(small.resize(large.size, Image.BICUBIC), float)
    assert (
        np.abs(np.diff(np.asarray(large, float), axis=0)).mean()
        > 1.2 * np.abs(np.diff(enlarged, axis=0)).mean()
    )


def test_a_training_photograph_projects_to_its_own_weights(colour_space, london):
    for row in (0, 17):
        own = colour_space.population.weights[row]
        assert np.abs(colour_space.project(london[0][row].path) - own).max() < 0.1


def test_a_held_out_smile_projects_near_its_own_neutral_face(colour_space, london):
    people = london[1][:12]
    neutral = np.array([colour_space.project(face.path) for face in people])
    smiles = [face.path.parents[1] / f"smiling/{face.entry.person}_08.jpg" for face in people]
    nearest = [colour_space.difs(neutral, colour_space.project(path)).argmin() for path in smiles]
    assert np.count_nonzero(nearest == np.arange(12)) >= 8  # chance is 1


def test_exposure_is_evened_out_and_skin_colour_is_kept(colour_space, london, tmp_path):
    def drawn_cheek(path):
        return cheek(colour_space.draw([Recipe(weights=colour_space.project(path))])[0]).mean()

    by_skin = sorted(london[1], key=lambda face: face.crop.mean())
    darkest, palest = by_skin[0], by_skin[-1]
    ImageEnhance.Brightness(open_photograph(palest.path)).enhance(0.5).save(tmp_path / "dim.jpg")
    assert drawn_cheek(tmp_path / "dim.jpg") == pytest.approx(drawn_cheek(palest.path), rel=0.12)
    ratio = drawn_cheek(darkest.path) / drawn_cheek(palest.path)
    assert ratio == pytest.approx(darkest.crop.mean() / palest.crop.mean(), abs=0.12)


def test_a_turned_head_is_drawn_facing_forward(grey_space, orl, tmp_path):
    def lopsidedness(mesh):
        return abs((mesh[4, 0] - mesh[234, 0]) / (mesh[454, 0] - mesh[234, 0]) - 0.5)

    turned = orl / "s1/4.png"
    drawn = grey_space.draw([Recipe(weights=grey_space.project(turned)).styled(hair=0)])[0]
    assert lopsidedness(mesh_of(drawn, tmp_path)) < 0.5 * lopsidedness(
        find_mesh(turned, open_photograph(turned))
    )


def test_the_warp_puts_landmarks_in_place_and_does_not_fold(colour_space):
    shapes = colour_space.shapes(
        np.array([face.weights for face in faces_of(colour_space, 40, spread=1.2)])
    )
    warp = Warp(colour_space.shapes(np.zeros((1, colour_space.dimensions)))[0])
    for shape, field in zip(shapes, warp.forward(shapes), strict=True):
        back = resized(warp.backward(field), (192, 256))
        assert least_area(back * 256) > 0
        source = shape + remap(back, (shape[None] * 256 - 0.5).astype(np.float32))[0]
        assert np.median(np.linalg.norm(source - warp.mean, axis=1)) * 256 < 0.5


def test_hair_leaves_the_face_alone_and_its_neck_takes_the_faces_colour(colour_space, london):
    by_skin = np.argsort([face.crop.mean() for face in london[0]])
    dark, pale = (Recipe(weights=colour_space.population.weights[row]) for row in by_skin[[0, -1]])
    styles, ratios = range(len(colour_space.hair)), []
    for face in (dark, pale):
        bare, *heads = colour_space.draw([face, *(face.styled(hair=style) for style in styles)])
        x, y = map(int, bare.points[2])
        for head in heads:
            assert np.abs(pixels(head) - pixels(bare))[130:190, 75:117].max() <= 1
            ratios.append(pixels(head)[y + 12 : y + 20, x - 8 : x + 8].mean() / cheek(head).mean())
    assert cheek(bare).mean() > 1.8 * cheek(colour_space.draw([dark])[0]).mean()
    assert np.mean((np.array(ratios) > 0.55) & (np.array(ratios) < 1.3)) > 0.9


def test_outer_features_can_be_blurred_or_hidden(colour_space):
    face = faces_of(colour_space, 1)[0].styled(hair=0)
    shown, blurred, hidden = (
        pixels(p)[:60]
        for p in colour_space.draw([face.styled(outer=o) for o in ("shown", "blurred", "hidden")])
    )
    assert np.abs(np.diff(blurred, axis=1)).mean() < 0.5 * np.abs(np.diff(shown, axis=1)).mean()
    assert blurred.std() > 20
    assert np.ptp(hidden, axis=(0, 1)).max() == 0


@pytest.mark.parametrize(
    ("slider", "measure"),
    [
        ("face.width", lambda m: m[454, 0] - m[234, 0]),
        ("eyes.apart", lambda m: m[473, 0] - m[468, 0]),
        ("eyes.up", lambda m: m[2, 1] - m[468, 1]),
        ("eyes.height", lambda m: m[145, 1] - m[159, 1]),
        ("brows.up", lambda m: m[159, 1] - m[105, 1]),
        ("nose.width", lambda m: m[294, 0] - m[64, 0]),
        ("mouth.width", lambda m: m[291, 0] - m[61, 0]),
        ("mouth.right", lambda m: m[13, 0] - m[6, 0]),
        ("shape.jaw", lambda m: m[397, 0] - m[172, 0]),
        ("shape.chin", lambda m: m[152, 1] - m[17, 1]),
    ],
)
def test_a_feature_moves_the_way_its_slider_says(colour_space, slider, measure, tmp_path):
    face = faces_of(colour_space, 1, spread=0.5)[0].styled(hair=1)
    drawn = colour_space.draw(
        [face.styled(sliders={slider: n}) for n in (-NOTCHES, 0, NOTCHES)], "large"
    )
    low, middle, high = (measure(mesh_of(picture, tmp_path)) for picture in drawn)
    assert low + 0.5 < middle < high - 0.5


def test_every_feature_slider_changes_its_own_part_most(colour_space):
    face = faces_of(colour_space, 1, spread=0.5)[0]
    shape = colour_space.shapes(np.array([face.weights]))[0] * 256
    for feature in ("eyes", "brows", "nose", "mouth"):
        for name in (*MOVES[feature], "type1", "type4"):
            before, after = colour_space.draw([face, face.styled(sliders={f"{feature}.{name}": 4})])
            change = np.abs(pixels(after) - pixels(before)).mean(axis=2) ** 2
            rows = shape[INDICES[feature], 1]
            assert change[int(rows.min()) - 10 : int(rows.max()) + 11].sum() > 0.6 * change.sum(), (
                feature,
                name,
            )


@pytest.mark.slow
def test_learned_scales_move_their_attributes_as_other_people_show_them(colour_space, london):
    """The measures are fitted on the crops of people whom the space never saw."""
    held_out = [face for face in london[1] if "age" in face.entry.attributes]
    patterns = np.array([face.pattern for face in held_out])
    truths = np.array(
        [(f.entry.attributes["sex"] == "male", f.entry.attributes["age"]) for f in held_out], float
    )
    centred = patterns - patterns.mean(axis=0)
    readers = centred.T @ np.linalg.solve(
        centred @ centred.T + 0.1 * np.eye(len(centred)), truths - truths.mean(axis=0)
    )

    def read(face, scale, notches):
        crop = colour_space.draw([face.styled(hair=0, sliders={f"scale.{scale}": notches})])[
            0
        ].crop.ravel()
        return (
            (crop - crop.mean()) / np.linalg.norm(crop - crop.mean()) @ readers / truths.std(axis=0)
        )

    assert set(colour_space.population.scales) == {"masculinity", "age"}
    for face in faces_of(colour_space, 5, spread=0.7):
        by_masculinity, by_age = (
            read(face, s, 5) - read(face, s, -5) for s in ("masculinity", "age")
        )
        assert by_masculinity[0] > max(1, abs(by_age[0]))
        assert by_age[1] > 0


def test_caricature_moves_a_face_away_from_the_mean(grey_space):
    face, mean = faces_of(grey_space, 1)[0], grey_space.render(np.zeros(grey_space.dimensions))
    drawn = grey_space.draw([face.styled(sliders={"face.caricature": n}) for n in (-5, 0, 5)])
    gaps = [np.abs(pixels(picture) - mean).mean() for picture in drawn]
    assert gaps[0] < 0.8 * gaps[1] < 0.7 * gaps[2]


def test_own_columns_and_overlays_become_scales_and_layers(own_folder, tmp_path):
    def mouth_width(mesh):
        return np.linalg.norm(mesh[291] - mesh[61]) / np.linalg.norm(mesh[263] - mesh[33])

    paths = sorted(own_folder.glob("*_1.png"))
    lines = [
        f"{p.name};{p.stem};{mouth_width(find_mesh(p, open_photograph(p))):.3f}".replace(
            ";0.", ";0,"
        )
        for p in paths
    ]
    (own_folder / "faces.csv").write_text("\n".join(["photograph;person;Grin", *lines]))
    (own_folder / "overlays/glasses").mkdir(parents=True)
    visor = Image.new("RGBA", (900, 500))
    visor.paste("white", (100, 300, 700, 400))
    visor.save(own_folder / "overlays/glasses/My visor.PNG")
    facerecall("space", "build", own_folder, "--out", tmp_path / "s.npz")
    space = FaceSpace.load(tmp_path / "s.npz")

    face = faces_of(space, 1, spread=0.3)[0].styled(hair=0)
    narrow, wide = space.draw([face.styled(sliders={"scale.grin": n}) for n in (-5, 5)])
    assert mouth_width(mesh_of(wide, tmp_path)) > 1.15 * mouth_width(mesh_of(narrow, tmp_path))
    for notches in (-5, 5):
        worn = space.draw(
            [face.styled(overlays={"glasses": "My visor"}, sliders={"eyes.up": notches})]
        )[0]
        rows = np.nonzero(pixels(worn) == 255)[0]
        assert rows.mean() == pytest.approx(worn.points[0][1], abs=1.5)

    Image.new("RGB", (9, 9)).save(own_folder / "overlays/glasses/solid.png")
    assert "solid.png: an overlay needs" in facerecall(
        "space", "build", own_folder, "--out", tmp_path / "t.npz", code=1
    )


def test_a_group_gets_its_own_space_unless_it_is_too_small(shared, tmp_path):
    command = (
        "space",
        "build",
        shared / "faces/london/neutral",
        "--model",
        "eigenfaces",
        "--out",
        tmp_path / "s.npz",
    )
    assert "it has 13 people" in facerecall(*command, "--group", "ethnicity=black", code=1)
    assert 'Did you mean "sex=female"' in facerecall(*command, "--group", "sex=femal", code=1)
    assert "it has 10 people" in facerecall(*command, "--group", "age=18-20", code=1)
    assert "from 49 photographs" in facerecall(*command, "--group", "Sex=Female")


def test_varied_photographs_and_formats_align_unaided(shared, colour_space, london, tmp_path):
    folder = shutil.copytree(
        shared / "faces/varied", tmp_path / "in", copy_function=shutil.copyfile
    )
    folder.chmod(0o755)
    a, b, c = (open_photograph(face.path) for face in london[1][:3])
    exif = Image.Exif()
    exif[0x0112] = 8
    a.resize((3000, 3000)).rotate(-90).save(folder / "phone.JPG", exif=exif)
    b.putalpha(Image.radial_gradient("L").resize(b.size).point(lambda level: 255 * (level < 150)))
    b.save(folder / "cutout.png")
    c.convert("L").resize((400, 400)).save(folder / "scan.tif")
    (folder / "faces.csv").write_text(
        "photograph,person\n"
        + "".join(
            f"{p.name},{p.stem if p.stem.isalpha() else 'lisa'}\n" for p in sorted(folder.iterdir())
        )
    )

    printed = facerecall("space", "build", folder, "--out", tmp_path / "s.npz")

    assert "Left out" not in printed
    space = FaceSpace.load(tmp_path / "s.npz")
    drawn = space.draw([Recipe(weights=row) for row in space.population.weights])
    assert len(drawn) == 11
    found = np.array([mesh_of(picture, tmp_path)[[33, 263, 152]] for picture in drawn])
    assert np.abs(found - found.mean(axis=0)).max() < 8
    assert all(cheek(picture)[0] > 1.1 * cheek(picture)[2] for picture in drawn)  # none is grey
    for name, face in zip(("phone.JPG", "cutout.png"), london[1], strict=False):
        original = colour_space.project(face.path)
        assert colour_space.difs(
            colour_space.project(folder / name), original
        ) < 0.5 * colour_space.difs(0, original)


def test_a_tem_file_corrects_the_automatic_landmarks(london, tmp_path):
    face = london[0][0]
    points = np.loadtxt(face.path.with_suffix(".tem"), skiprows=1, max_rows=189)
    points[87] -= (15, 0)
    np.savetxt(tmp_path / "a.tem", points, "%.1f", "\t", header="189", comments="")
    mesh = find_mesh(tmp_path / "a.jpg", open_photograph(face.path))
    assert np.abs(mesh[[61, 33], :2] - points[[87, 18]]).max() < 1.5
