import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from captioner_app.errors import CaptionerError
from captioner_app.images import xmp
from trainer.config import Data
from trainer.data.dataset import Example, read_dataset
from trainer.data.splits import split
from trainer.metrics import scores

pytestmark = pytest.mark.trainer

ONE, TWO = "Zoë, at the café.", "A dog; asleep."
TRUTH = {"a.jpg": [ONE], "b.jpg": [TWO]}
COCO = {
    "images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}],
    "annotations": [{"image_id": 1, "caption": ONE}, {"image_id": 2, "caption": TWO}],
}
PRECANNED = {
    "image_id": 2,
    "caption": "Quality issues are too severe to recognize visual content.",
    "is_precanned": True,
}
KARPATHY = {
    "images": [
        {"filepath": "images", "filename": name, "split": part, "sentences": [{"raw": TRUTH[name][0]}]}
        for name, part in (("a.jpg", "restval"), ("b.jpg", "test"))
    ]
}
FORMS = {
    "coco": {"annotations/captions_train2017.json": json.dumps(COCO, ensure_ascii=False)},
    "vizwiz": {"val.json": json.dumps(COCO | {"annotations": [*COCO["annotations"], PRECANNED]})},
    "karpathy": {"dataset_coco.json": json.dumps(KARPATHY), "captions_val2014.json": json.dumps(COCO)},
    "flickr8k": {"Flickr8k.token.txt": f"a.jpg#0\t{ONE[:-1]} .\n\nb.jpg#0\t{TWO}\n"},
    "flickr30k": {"results.csv": f"image_name| comment_number| comment\na.jpg| 0| {ONE}\nb.jpg| 0| {TWO}\n"},
    "commas": {"captions.txt": f'image,caption\na.jpg,"{ONE}"\n,\nb.jpg,{TWO}\n'},
    "semicolons": {"mine.csv": f'My photos\n\nFile Name;Caption\nimages\\a.jpg;{ONE}\nB.JPG;"{TWO}"\n'},
    "report": {
        "captions.csv": "path,caption,warnings,error,author\n"
        f'images/a.jpg,"{ONE}",,,person\nimages/b.jpg,{TWO},,,model\nimages/c.jpg,All black.,blank,,model\n'
    },
    "lines": {"all.jsonl": "\n".join(json.dumps({"path": k, "caption": v[0]}) for k, v in TRUTH.items())},
    "sidecars": {"images/a.jpg.txt": f"{ONE}\n", "images/b.txt": f"\n{TWO}", "readme.txt": "Notes"},
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "images").mkdir()
    for shade, name in enumerate("abc"):
        Image.new("L", (9, 9), 99 * shade).save(tmp_path / f"images/{name}.jpg")
    return tmp_path


def read(folder, files, encoding="utf-8", ending="\n"):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.replace("\n", ending).encode(encoding))
    dataset = read_dataset(folder, lambda stage, share: None)
    return {example.path.name: example.captions for example in dataset.examples}, dataset


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same_however_it_was_saved(folder, form, encoding, ending):
    found, dataset = read(folder, FORMS[form], encoding, ending)
    assert (found, dataset.problems) == (TRUTH, [])


def test_xmp_sidecars_give_a_persons_text_and_not_a_machines(folder):
    for name, text in (
        ("a", xmp.AltText(ONE)),
        ("b", xmp.AltText("Machine-written: A dog.", by_machine=True)),
    ):
        (folder / f"images/{name}.jpg.xmp").write_bytes(xmp.with_alt_text(b"", text))
    assert read(folder, {})[0] == {"a.jpg": [ONE]}


def test_each_missing_picture_and_bad_row_is_named(folder):
    (folder / "images/c.jpg").write_bytes(b"torn")
    rows = "path,caption\na.jpg,Fine.\ngone.jpg,Lost.\nb.jpg,\nb.jpg,One, two\nc.jpg,Torn.\n"
    found, dataset = read(folder, {"captions.csv": rows})
    assert found == {"a.jpg": ["Fine."]}
    causes = [
        "line 3: gone.jpg was not found",
        "line 4 has no caption",
        "line 5 has more cells",
        "c.jpg is damaged",
    ]
    assert [cause in problem for cause, problem in zip(causes, dataset.problems, strict=True)] == [True] * 4


def test_a_folder_with_no_captions_is_refused(folder):
    with pytest.raises(CaptionerError, match="holds no captioned pictures"):
        read(folder, {})


def test_a_copy_of_a_test_photo_is_never_trained_on(folder):
    (folder / "images/c.jpg").write_bytes((folder / "images/a.jpg").read_bytes())
    _, dataset = read(
        folder, {"train.csv": "path,caption\na.jpg,One\nb.jpg,Two", "test.csv": "path,caption\nc.jpg,Three"}
    )
    assert sorted((one.split, sorted(one.captions)) for one in dataset.examples) == [
        ("test", ["One", "Three"]),
        ("train", ["Two"]),
    ]


def examples(count):
    return [Example(Path(), f"{number:x}", ["a"] * 5) for number in range(count)]


@given(st.integers(3, 60), st.integers(0, 99), st.randoms())
def test_splits_are_whole_apart_and_independent_of_order(count, seed, random):
    pictures = examples(count)
    parts = split(pictures, Data(), seed)
    assert all(parts.values())
    assert sorted(one.digest for part in parts.values() for one in part) == sorted(
        one.digest for one in pictures
    )
    random.shuffle(pictures)
    assert split(pictures, Data(), seed) == parts


def test_a_scale_takes_the_papers_numbers_of_captions():
    assert [5 * len(part) for part in split(examples(3000), Data(scale="flickr-8k"), 0).values()] == [
        7200,
        800,
        450,
    ]
    with pytest.raises(CaptionerError, match="needs 27,000 training captions"):
        split(examples(3000), Data(scale="flickr-30k"), 0)


def test_the_reward_is_cider_over_the_whole_set(monkeypatch):
    references = [["a dog on a bed", "a brown dog"], ["a cat on a mat"], ["two men ride horses"]]
    candidates = ["a dog on a mat", "a cat", "men ride"]
    ended, cut = scores.CiderReward(references)(
        [("a brown dog", True), ("a brown dog", False)], references[0]
    )
    assert ended > cut
    monkeypatch.setattr(scores.CiderReward, "_END", "")
    reward = scores.CiderReward(references)
    found = [reward([(one, True)], texts)[0] for one, texts in zip(candidates, references, strict=True)]
    assert found == pytest.approx(scores.cider_each(candidates, references))


def test_captions_are_split_into_words_as_the_reference_tools_do():
    assert (
        scores.words("A man's T-shirt, $3.50; it isn't (very) red.")
        == "a man 's t-shirt $ 3.50 it is n't very red"
    )
