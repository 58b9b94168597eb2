import numpy as np
import pytest

from labelfold.features.near_duplicates import has_near_duplicate, near_duplicate_groups

RNG = np.random.default_rng(0)


def words(n):
    return " ".join("".join(word) for word in RNG.choice(list("bdgkmaeiou"), (n, 6)))


def thread(n_replies):
    texts = [words(15)]
    for _ in range(n_replies):
        texts.append(f"{words(12)}\n\n" + "\n".join(f"> {line}" for line in texts[-1].split("\n")))
    return texts


def template(n_texts):
    return list(map(f"{words(9)} {{0}} {words(9)} {{0}} {words(5)}".format, range(n_texts)))


def reposts(n_texts):
    text = words(30)
    return [text, *(f"RT {words(1)}: {text.upper()[:170]}…" for _ in range(n_texts - 1))]


@pytest.mark.parametrize("family", [thread, template, reposts])
@pytest.mark.parametrize("footer", ["", words(80)], ids=["bare", "footer"])
def test_each_family_is_one_group(family, footer):
    families = [family(size) for size in (2, 3, 5, 30)] + [[words(20)] for _ in range(400)]
    texts = np.array([f"{text}\n{footer}" for each in families for text in each])
    truth = np.repeat(np.arange(len(families)), list(map(len, families)))
    order = RNG.permutation(len(texts))
    found = near_duplicate_groups(texts[order].tolist())
    assert np.array_equal(found[:, None] == found, truth[order, None] == truth[order])


def test_a_short_text_inside_others_joins_nothing():
    texts = ["thank you very much", *(f"{words(20)} thank you very much" for _ in range(9))]
    assert near_duplicate_groups([*texts, "", "?", ""]).tolist() == list(range(13))


def test_a_chain_does_not_swallow_the_texts():
    pieces = [words(10) for _ in range(503)]
    sizes = np.bincount(near_duplicate_groups([" ".join(pieces[i : i + 4]) for i in range(500)]))
    assert 25 < sizes.max() <= 50


def test_given_groups_stay_whole_and_are_joined():
    first, reply = thread(1)
    texts = [words(9), first, reply, words(9), words(9)]
    assert near_duplicate_groups(texts, np.array([7, 7, 3, 3, 5])).tolist() == [0, 0, 0, 0, 1]


def test_text_without_spaces():
    text = "我的订单已经三个星期了还没有收到请尽快帮我查询物流信息"
    texts = [text, "密码忘记了无法登录账户怎么办", f"还是没有人回复。{text}"]
    assert near_duplicate_groups(texts).tolist() == [0, 1, 0]


def test_which_texts_have_a_near_duplicate_among_others():
    seen, unseen = thread(2), thread(1)
    texts = [seen[0], seen[2], *unseen, "Thanks!", ""]
    found = has_near_duplicate(texts, among=[seen[1], "thanks", "", words(20)])
    assert found.tolist() == [True, True, False, False, True, False]
    assert not has_near_duplicate(texts, among=[]).any()
