"""brook::load and brook::save, against files that NumPy and Pillow write and read."""

import io
import os
import random
import struct
import sys
import unittest
import warnings
import zlib

from workspace import BUILD, CXX, Workspace

try:
    import numpy as np
    from PIL import Image
except ImportError:
    # Debian's packages serve only Debian's own Python.
    if sys.executable != "/usr/bin/python3" and os.path.exists("/usr/bin/python3"):
        os.execv("/usr/bin/python3", ["/usr/bin/python3", *sys.argv])
    np = None

NUMBERS = "b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8"
SPRING = [("ends", "i2", (2,)), ("isCut", "?")]
BODY = [("kind", "i1"), ("mass", "f8"), ("place", "f4", (3,)), ("springs", SPRING, 2)]
# For each colour type of PNG, its channels and depths.
COLOUR_TYPES = {
    0: (1, (1, 2, 4, 8, 16)),
    2: (3, (8, 16)),
    3: (1, (1, 2, 4, 8)),
    4: (2, (8, 16)),
    6: (4, (8, 16)),
}
# The first column and row of each interlaced pass, and its steps in both.
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4)]
ADAM7 += [(0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]


def noise(shape, dtype):
    array = np.zeros(shape, dtype)
    generator = np.random.default_rng(array.size)
    for name in array.dtype.names or ():
        array[name] = noise(array[name].shape, array[name].dtype)
    if not array.dtype.names:
        array[...] = np.asarray(generator.integers(0, 60000, shape)).astype(dtype)
        if array.dtype.kind == "b":
            array[...] = generator.integers(0, 2, shape)
        if array.dtype.kind == "c":
            array.imag = generator.random(shape)
    return array


def npy(array, version=None):
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        np.lib.format.write_array(file, array, version)
    return file.getvalue()


def npy_with(header, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


def npy_claiming(shape, descr="'<f4'", data=b""):
    header = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}"
    return npy_with(header, data)


def png_with(width, height, depth, colour_type, rows, is_interlaced=False, **chunks):
    fields = (width, height, depth, colour_type, 0, 0, is_interlaced)
    head = struct.pack(">IIBBBBB", *fields)
    chunks = {"IHDR": head, **chunks, "IDAT": zlib.compress(rows), "IEND": b""}
    result = b"\x89PNG\r\n\x1a\n"
    for name, data in chunks.items():
        body = name.encode() + data
        result += len(data).to_bytes(4, "big") + body
        result += zlib.crc32(body).to_bytes(4, "big")
    return result


def png(samples, depth, colour_type, is_interlaced=False, **chunks):
    """Pillow cannot write every kind, so this follows PNG's specification."""
    rows = b""
    for x, y, across, down in ADAM7 if is_interlaced else [(0, 0, 1, 1)]:
        for row in samples[y::down, x::across]:
            bits = row.reshape(-1, 1) >> np.arange(depth)[::-1] & 1
            rows += b"\0" + np.packbits(bits).tobytes()
    height, width = samples.shape[:2]
    return png_with(width, height, depth, colour_type, rows, is_interlaced, **chunks)


def landscape():
    y, x = np.mgrid[:37, :50]
    return np.dstack([4 * x, 6 * y, 255 - 2 * (x + y)]).astype("u1")


def jpeg(mode="RGB", **options):
    file = io.BytesIO()
    Image.fromarray(landscape()).convert(mode).save(file, "JPEG", **options)
    return file.getvalue()


@unittest.skipUnless(np, "there is no NumPy or no Pillow")
class Files(Workspace):
    @classmethod
    def setUpClass(cls):
        cls.program = cls.shared_program("convert", "files/convert.br", CXXFLAGS="-O0")

    def convert(self, *words):
        return self.command(self.program, *words).stdout.splitlines()

    def outcomes(self, cases, ending="npy"):
        """Converts each pair of a type and a file's bytes, all in one process."""
        words = []
        for index, (type_, contents) in enumerate(cases):
            self.write(f"in{index}", contents)
            words += [type_, f"in{index}", f"out{index}.{ending}"]
        lines = self.convert(*words)
        self.assertEqual(len(lines), len(cases))
        return lines

    def expect_arrays(self, *cases):
        """Each is a type, a file's bytes, and the array that NumPy should then find."""
        lines = self.outcomes([case[:2] for case in cases])
        for index, (type_, contents, expected) in enumerate(cases):
            with self.subTest(type=type_, start=contents[:100]):
                self.assertEqual(lines[index], "ok")
                got = np.load(self.folder / f"out{index}.npy")
                self.assertEqual(got.dtype, expected.dtype)
                self.assertEqual(got.shape, expected.shape)
                self.assertTrue(np.array_equal(got, expected), (got, expected))

    def expect_errors(self, *cases, ending="npy"):
        lines = self.outcomes([case[:2] for case in cases], ending)
        for line, (_, _, message) in zip(lines, cases):
            self.assertIn(message, line)
        self.assertEqual(len(self.files()), len(cases))

    def saved_picture(self, type_, array, ending="png"):
        self.assertEqual(self.outcomes([(type_, npy(array))], ending), ["ok"])
        with Image.open(self.folder / f"out0.{ending}") as picture:
            return np.array(picture)

    def test_numbers_in_every_order_shape_and_version(self):
        cases = []
        for name in NUMBERS.split():
            for shape in (7,), (3, 5), (2, 3, 1, 4), (0,), (3, 0, 2):
                array = noise(shape, name)
                for order in "<>":
                    stored = array.astype(order + name)
                    cases.append(("own", npy(stored, (len(cases) % 3 + 1, 0)), array))
                    cases.append(("own", npy(np.asfortranarray(stored)), array))
            cases.append(("own", npy(noise((), name)), noise((), name).reshape(1)))
        self.expect_arrays(*cases)

    def test_arrays_of_several_chunks(self):
        cases = []
        for shape in (4_500_001,), (1501, 3001), (2, 1, 4_200_001):
            array = np.arange(np.prod(shape), dtype="i4").reshape(shape)
            cases.append(("own", npy(array), array))
            cases.append(("own", npy(np.asfortranarray(array.astype(">i4"))), array))
        self.expect_arrays(*cases)

    def test_a_saved_file_has_numpys_own_bytes(self):
        self.outcomes([("own", npy(noise((3, 5), "f4")))])
        saved = (self.folder / "out0.npy").read_bytes()
        self.assertEqual(saved, npy(noise((3, 5), "f4")))

    def test_vectors_arrays_and_complex_numbers(self):
        triples, waves = noise((2, 3, 2, 5, 3), "f4"), noise((3, 4), "c16")
        pairs = np.dstack([waves.real, waves.imag])
        matrices, raw = noise((5, 2, 3), "f4"), noise((6, 4), "u1")
        self.expect_arrays(
            ("float3", npy(np.asfortranarray(triples.astype(">f4"))), triples),
            ("float3", npy(triples[0, 0, 0, 0]), triples[0, 0, 0, :1]),
            ("float2", npy(noise((0, 2), "f4")), noise((0, 2), "f4")),
            ("double2", npy(np.asfortranarray(waves.astype(">c16"))), pairs),
            ("own", npy(waves.astype("c8")), pairs.astype("f4")),
            ("float[6]", npy(matrices), matrices.reshape(5, 6)),
            ("fixed4", npy(raw), raw),
            ("bfloat16", npy(raw.view("V2")), raw.view("V2")),
            ("own", npy(raw.view("?")), raw != 0),
        )

    def test_structs(self):
        ours = noise((3, 2), np.dtype(BODY, align=True))
        mixed = np.zeros((3, 2), np.dtype(BODY[::-1]).newbyteorder(">"), order="F")
        for name in ours.dtype.names:
            mixed[name] = ours[name]
        springs = ours["springs"]
        accented = noise(3, [("größe", "i4")])
        self.expect_arrays(
            ("physics::Body", npy(ours), ours),
            ("physics::Body", npy(mixed), ours),
            ("Spring", npy(springs), springs),
            ("Spring[2]", npy(springs), springs),
            ("Accented", npy(accented), accented),
            ("Accented", npy(accented, (3, 0)), accented),
            ("Accented", npy(accented.astype([(("title", "größe"), "i4")])), accented),
        )

    def test_a_header_from_python_2(self):
        contents = npy_claiming("(1L, 2L)", "u'<i4'", struct.pack("<ii", 5, 6))
        self.expect_arrays(("own", contents, np.array([[5, 6]], "i4")))

    def test_what_does_not_suit(self):
        def springs(*fields):
            return npy(np.zeros(2, list(fields)))

        archive = io.BytesIO()
        np.savez(archive, a=np.ones(3))
        self.expect_errors(
            ("float", npy(np.ones(3)), "read 'in0': it holds float64, not float32"),
            ("int", npy(np.ones(3, "u4")), "it holds uint32, not int32"),
            ("float", npy(np.ones(3, "c8")), "it holds complex64, not float32"),
            ("float", springs(*SPRING), "it holds structs, not float32"),
            ("bfloat16", npy(np.ones(3, "f2")), "it holds float16, not bfloat16"),
            ("float3", npy(np.ones((3, 4), "f4")), "need a last axis of 3"),
            ("own", npy(np.ones((2,) * 5)), "it has 5 dimensions"),
            ("own", npy(np.ones(3, np.longdouble)), "Brook has no type"),
            ("own", npy(np.array(["a"])), "it holds strings"),
            ("own", npy(np.array([{}])), "it holds Python objects"),
            ("own", npy(np.zeros(1, "M8[s]")), "it holds dates"),
            ("own", springs(*SPRING), "it holds structs, so name their type"),
            ("Spring", springs(SPRING[0]), "it has no field 'isCut'"),
            ("Spring", springs(*SPRING, ("k", "f4")), "lacks its field 'k'"),
            ("Spring", springs(("ends", "i2", 3), SPRING[1]), "'ends' holds int16 of"),
            ("Unseen", springs(*SPRING), "no kernel of the program takes it"),
            ("own", archive.getvalue(), "it is a ZIP archive"),
            ("own", b"1,2,3\n", "it is no .npy, PNG or JPEG file"),
            ("int", jpeg(), "a picture needs a stream of uchar"),
        )

    def test_absurd_headers(self):
        wide = bytearray(jpeg())
        size = wide.index(b"\xff\xc0") + 5
        wide[size : size + 4] = struct.pack(">HH", 65000, 65000)
        self.expect_errors(
            ("own", npy_claiming((10**6, 10**6)), "it is cut short"),
            ("own", npy_claiming((2**32, 2**32)), "more bytes than any file"),
            ("own", npy_claiming((10**30,)), "more bytes than any file"),
            ("own", npy_claiming((0, 2**40)), "extents are at most"),
            ("own", npy_claiming((-1,)), "its header is damaged"),
            ("own", npy_claiming((1,), "'<f0'"), "Brook has no type"),
            ("own", npy_claiming((1,), "[]"), "Brook has no type"),
            ("own", npy_with("[" * 60000), "its header is damaged"),
            ("own", npy_with("{'shape': ()}"), "its header is damaged"),
            ("own", b"\x93NUMPY\2\0\xff\xff\xff\xff", "longer than 1 MiB"),
            ("own", b"\x93NUMPY\4\0\0\0", "the version 4.0"),
            ("own", png_with(2**31 - 1, 2**31 - 1, 16, 6, b""), "cannot hold"),
            ("own", png_with(2**31 - 1, 1, 8, 0, b""), "cannot hold"),
            ("own", png_with(4, 4, 8, 0, b"\0" * 5), "the PNG is damaged"),
            ("own", bytes(wide), "cannot hold 65000 x 65000 pixels"),
        )

    def test_every_cut_is_an_error_and_no_damage_a_crash(self):
        picture = png(noise((5, 6, 3), "u1"), 8, 2)
        generator = random.Random(1)
        for type_, whole in (
            ("physics::Body", npy(noise(2, BODY))),
            ("own", picture),
            ("own", jpeg()),
            ("own", jpeg(progressive=True)),
        ):
            cuts = [(type_, whole[:length]) for length in range(len(whole))]
            for line in self.outcomes(cuts):
                self.assertIn("cannot read", line)
            damaged = [bytearray(whole) for _ in range(100)]
            for each in damaged:
                each[generator.randrange(len(each))] ^= generator.randrange(1, 256)
            lines = self.outcomes([(type_, bytes(each)) for each in damaged])
            if whole is picture:
                self.assertNotIn("ok", lines)

    def test_pngs_of_every_colour_type_and_depth(self):
        cases = []
        for colour_type, (channels, depths) in COLOUR_TYPES.items():
            for depth in depths:
                stored = noise((9, 11, channels), "i8") * 2047 % (1 << depth)
                dtype, top = ("u2", 65535) if depth == 16 else ("u1", 255)
                pixels, chunks = stored * top // ((1 << depth) - 1), {}
                if colour_type == 3:
                    palette = noise((1 << depth, 4), "u1")
                    pixels = palette[stored[..., 0], :3]
                    chunks = {"PLTE": palette[:, :3].tobytes()}
                    alpha, key = palette[stored[..., 0], 3], palette[:, 3].tobytes()
                else:
                    alpha = top * (stored != stored[2, 3]).any(axis=2)
                    key = stored[2, 3].astype(">u2").tobytes()
                for is_interlaced in False, True:
                    contents = png(stored, depth, colour_type, is_interlaced, **chunks)
                    cases.append(("own", contents, pixels.squeeze().astype(dtype)))
                if colour_type < 4:
                    contents = png(stored, depth, colour_type, **chunks, tRNS=key)
                    expected = np.dstack([pixels, alpha]).astype(dtype)
                    cases.append(("own", contents, expected))
        self.expect_arrays(*cases)

    def test_a_picture_takes_the_streams_channels_and_samples(self):
        rgba, deep = noise((4, 5, 4), "u1"), noise((4, 5, 1), "u2")
        colour, grey = png(rgba, 8, 6), png(rgba[..., :1], 8, 0)
        luma = np.floor(rgba[..., :3] @ [299, 587, 114] / 1000 + 0.5).astype("u1")
        opaque = np.dstack([rgba[..., 0]] * 3 + [np.full((4, 5), 255, "u1")])
        self.expect_arrays(
            ("uchar3", colour, rgba[..., :3]),
            ("uchar", colour, luma),
            ("uchar2", colour, np.dstack([luma, rgba[..., 3]])),
            ("uchar4", grey, opaque),
            ("fixed4", colour, rgba),
            ("ushort4", colour, rgba.astype("u2") * 257),
            ("float4", colour, rgba / np.float32(255)),
            ("half4", colour, (rgba / 255).astype("f2")),
            ("uchar", png(deep, 16, 0), np.round(deep[..., 0] / 257).astype("u1")),
        )

    def test_jpegs_load_as_in_pillow(self):
        files = [jpeg(), jpeg("L"), jpeg(progressive=True), jpeg(subsampling=0)]
        self.expect_arrays(
            *[("own", each, np.array(Image.open(io.BytesIO(each)))) for each in files]
        )
        self.assertEqual(self.outcomes([("own", jpeg("CMYK", quality=98))]), ["ok"])
        got = np.load(self.folder / "out0.npy").astype(int)
        self.assertLessEqual(abs(got - landscape()).max(), 3)

    def test_saved_pictures(self):
        for type_, array in (
            ("uchar", noise((4, 5), "u1")),
            ("uchar2", noise((4, 5, 2), "u1")),
            ("uchar3", noise((4, 5, 3), "u1")),
            ("uchar", noise((4, 5, 3), "u1")),
            ("uchar4", noise((4, 5, 4), "u1")),
            ("own", noise((4, 5), "u2")),
        ):
            self.assertEqual(self.saved_picture(type_, array).tolist(), array.tolist())
        levels = np.array([[-1, 0, 0.5, 0.999, 7, np.nan, np.inf]], "f4")
        got = self.saved_picture("float", levels, "PNG")
        self.assertEqual(got.tolist(), [[0, 0, 128, 255, 255, 0, 255]])
        for type_, array in ("uchar3", landscape()), ("uchar", landscape()[..., 0]):
            got = self.saved_picture(type_, array, "jpg").astype(int)
            self.assertLess(abs(got - array).mean(), 2)

    def test_what_is_no_picture(self):
        self.expect_errors(
            ("own", npy(np.ones((2, 2), "i4")), "needs a stream of uchar"),
            ("own", npy(np.ones(4)), "at least one pixel, not <4>"),
            ("own", npy(np.ones((0, 4))), "at least one pixel, not <0, 4>"),
            ("uchar4", jpeg(), "a JPEG has no alpha"),
            ("own", npy(np.ones((1, 70000))), "dimension is 65500"),
            ending="jpeg",
        )

    def test_a_failed_save_leaves_the_old_file(self):
        self.write("in", npy(noise((300, 300), "u1")))
        for name in "old.npy", "old.png", "old.jpg":
            self.write(name, "old")
            before = self.files()
            limited = 'trap "" XFSZ; ulimit -f 8; exec "$@"'
            result = self.command(
                *("sh", "-c", limited, "sh", self.program, "own", "in", name),
                BRT_RUNTIME="cpu",
            )
            self.assertIn(f"cannot write '{name}': File too large", result.stdout)
            self.assertEqual((self.read(name), self.files()), ("old", before))

    def test_a_save_keeps_permissions_and_follows_links(self):
        contents = npy(np.ones(3))
        self.write("in", contents)
        self.write("data/kept.npy", "old")
        (self.folder / "data/kept.npy").chmod(0o640)
        (self.folder / "data/near.npy").symlink_to("kept.npy")
        (self.folder / "far.npy").symlink_to("data/near.npy")
        (self.folder / "dangling.npy").symlink_to("data/new.npy")
        self.convert("own", "in", "far.npy", "own", "in", "dangling.npy")
        for name in "far.npy", "data/near.npy", "dangling.npy":
            self.assertTrue((self.folder / name).is_symlink())
        kept, new = self.folder / "data/kept.npy", self.folder / "data/new.npy"
        self.assertEqual([kept.read_bytes(), new.read_bytes()], [contents] * 2)
        self.assertEqual(kept.stat().st_mode & 0o777, 0o640)
        self.assertEqual(new.stat().st_mode, (self.folder / "in").stat().st_mode)

    def test_places_that_are_no_files(self):
        self.write("in", npy(np.ones(3)))
        os.mkfifo(self.folder / "pipe.npy")
        (self.folder / "folder.npy").mkdir()
        (self.folder / "loop.npy").symlink_to("loop.npy")
        for source, target, message in (
            ("missing", "out.npy", "load: cannot read 'missing': No such file"),
            ("pipe.npy", "out.npy", "it is no plain file"),
            ("folder.npy", "out.npy", "it is no plain file"),
            ("in", "folder.npy", "save: cannot write 'folder.npy': Is a directory"),
            ("in", "missing/out.npy", "No such file"),
            ("in", "loop.npy", "Too many levels"),
            ("in", "out.txt", "must end in .npy, .png, .jpg or .jpeg"),
        ):
            self.assertIn(message, self.convert("own", source, target)[0])
        reader = os.open(self.folder / "pipe.npy", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.assertEqual(self.convert("own", "in", "pipe.npy"), ["ok"])
        self.assertEqual(os.read(reader, 1000), npy(np.ones(3)))


class Linking(Workspace):
    def test_a_static_program_in_cpp98(self):
        self.write(
            "main.cpp",
            "#include <brook/files.h>\nint main() {\n"
            '    brook::save("a.png", brook::Stream<uchar3>(brook::Shape(2, 3)));\n'
            '    return (int)brook::load<float>("a.png").size();\n}\n',
        )
        flags = self.command(
            *("pkg-config", "--static", "--cflags", "--libs", "brook-algorithms"),
            PKG_CONFIG_PATH=f"{BUILD}/lib/pkgconfig",
        ).stdout.split()
        self.command(CXX, "-std=c++98", "-pedantic", "main.cpp", "-static", *flags)
        self.command("./a.out", status=6, BRT_RUNTIME="cpu")
