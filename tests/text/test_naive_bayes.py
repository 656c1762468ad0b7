import random

from py3langid.langid import MODEL_FILE, RAW_FLOOR, LanguageIdentifier

from cotfaith.text.naive_bayes import Classifier


def test_many_texts_at_once_get_the_labels_that_py3langid_gives_each(languages):
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    model.set_languages([it.py3langid[0] for it in languages.values() if it.py3langid])
    words = [word for it in languages.values() for word in it.say("reason").split()]
    words += ["", "7", "UND DANN", "e\u0301", "\ud800", "x"]
    rng = random.Random(0)
    texts = [" ".join(rng.choices(words, k=rng.randrange(6))) for _ in range(2000)]
    expected = [label if score > RAW_FLOOR else None for label, score in map(model.classify, texts)]
    classifier = Classifier(model)
    assert len(set(expected)) > 10
    assert classifier.classify(texts) == expected
    assert classifier.classify([]) == []
    assert classifier.classify(["", "\x01"]) == [None, None]
