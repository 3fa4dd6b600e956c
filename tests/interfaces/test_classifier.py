import pickle

import numpy as np
import pytest
from pictures import picture
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import handful
from handful import FewShotClassifier, HandfulError

IMAGES = [picture(kind, index) for kind in (9, 10) for index in range(6)]
LABELS = ["nine"] * 6 + ["ten"] * 6


def test_it_agrees_with_the_command(cli, photos, new_photos, backbone, tmp_path):
    cli("fit", photos, "-o", tmp_path / "command", "--backbone", backbone)
    expected = handful.load(tmp_path / "command").predict(new_photos)
    paths = sorted(photos.glob("*/*"), reverse=True)
    for given in [(photos,), (paths, [path.parent.name for path in paths])]:
        classifier = FewShotClassifier(backbone=backbone).fit(*given)
        classifier.save(tmp_path / "estimator")
        assert handful.load(tmp_path / "estimator").predict(new_photos) == expected
        assert classifier.predict(new_photos).tolist() == [each.best_guess for each in expected]
        assert classifier.score(new_photos) == 1


@pytest.mark.parametrize("images", [IMAGES, np.stack(IMAGES)], ids=["PIL", "array"])
def test_model_selection(images, backbone):
    classifier = FewShotClassifier(backbone=backbone)
    assert cross_val_score(classifier, images, LABELS, cv=3).tolist() == [1, 1, 1]
    grid = {"method": ["prototypes", "discriminant:shrinkage=1"]}
    search = GridSearchCV(classifier, grid, cv=2, scoring="neg_log_loss", error_score="raise")
    copy = pickle.loads(pickle.dumps(search.fit(images, LABELS)))
    assert copy.predict(images).tolist() == LABELS


def test_columns_follow_classes_for_labels_that_sort_differently_as_text(backbone):
    labels = [9] * 6 + [10] * 6
    classifier = FewShotClassifier(backbone=backbone).fit(IMAGES, labels)
    assert classifier.classes_.tolist() == [9, 10]
    assert classifier.predict_proba(IMAGES).argmax(axis=1).tolist() == [0] * 6 + [1] * 6


def test_misuse_names_the_cause(backbone):
    classifier = FewShotClassifier(backbone=backbone)
    with pytest.raises(NotFittedError):
        classifier.predict(IMAGES)
    with pytest.raises(HandfulError, match="12 photos but 11 labels"):
        classifier.fit(IMAGES, LABELS[1:])
    with pytest.raises(HandfulError, match=r"missing\.jpg"):
        classifier.fit(IMAGES, LABELS).predict(["missing.jpg"])


def test_each_row_of_an_array_is_a_photo(backbone):
    grey = np.stack(IMAGES)[..., 0]
    classifier = FewShotClassifier(backbone=backbone).fit(grey, LABELS)
    for count in range(1, 6):
        assert classifier.predict(grey[:count]).tolist() == LABELS[:count]
    for method in classifier.predict, lambda rows: classifier.fit(rows, LABELS):
        with pytest.raises(HandfulError, match=r"shape \(12, 1600\)"):
            method(grey.reshape(12, -1))


def test_labels_keep_their_type_and_lose_their_wrapping(backbone):
    classifier = FewShotClassifier(backbone=backbone)
    column = np.array([[9]] * 6 + [[10]] * 6)
    assert classifier.fit(IMAGES, column).classes_.tolist() == [9, 10]
    assert classifier.score(IMAGES, column) == 1
    assert classifier.fit(IMAGES, [1] * 6 + [2.5] * 6).predict(IMAGES[:1]).tolist() == [1]
    assert classifier.fit(IMAGES, [*LABELS[:-1], "ten "]).classes_.tolist() == ["nine", "ten"]


def test_a_folder_with_a_mapping_and_uneven_groups(photos, new_photos, backbone):
    def labels(folder):
        return {path.name: path.parent.name for path in folder.glob("*/*")}

    classifier = FewShotClassifier(backbone=backbone).fit(photos, labels(photos))
    assert classifier.score(new_photos, labels(new_photos)) == 1
    with pytest.raises(HandfulError, match="12 photos but 2 groups"):
        classifier.fit(IMAGES, LABELS, groups=[1, 2])
