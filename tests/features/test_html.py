import pytest

from labelfold.features.html import visible_text


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<p>One</p><p>two<br>three</p>", "One\n\ntwo\nthree"),
        ("&lt;p&gt;Card &amp;amp; fee&lt;/p&gt;", "Card & fee"),
        ("<![CDATA[<p>Card</p>]]>", "Card"),
        ("<p>Cut</p><style>p {font-fam", "Cut"),
        ("<td>a</td><td>b</td>", "a  b"),
        ("un<b>believ</b>able", "unbelievable"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a\n\nb"),
        ("Hi <script>if (a<b) alert('</p>')</script>there", "Hi there"),
        ('<div style="DISPLAY: none">preview</div><a href="x?a=1&b=2>">link</a>', "link"),
        ("<!DOCTYPE html><HTML><TITLE>Mail</TITLE><BODY><P>Text</BODY></HTML>", "Text"),
        ("<!--[if mso]><xml><o:a>96</o:a></xml><![endif]--><p>Text<o:p>&nbsp;</o:p></p>", "Text"),
        ("Tom &amp; Jerry &#x1F600; &lt;b&gt;", "Tom & Jerry 😀 <b>"),
        (
            "<p>Use Vec<T>, Box<Table> or <code>Vec&lt;u8&gt;</code></p>",
            "Use Vec<T>, Box<Table> or Vec<u8>",
        ),
        (
            "<!-- say why -->\nIt fails on `<br>`:\n```\n<b>x</b>\n```",
            "It fails on `<br>`:\n```\n<b>x</b>\n```",
        ),
        ('<p style="visibility : hidden">preview</p><p>Text</p>', "Text"),
        ('<p style="max-height:0px;overflow:hidden">preview</p><p>Text</p>', "Text"),
        ('<p style="opacity:0">preview</p><p style="opacity:0.5">Text</p>', "Text"),
        ('<p style="font-size:0px">preview</p><p style="font-size:0.9em">Text</p>', "Text"),
        ('<div style="font-size:0"><div style="font-size:14px">Column</div></div>', "Column"),
        ('<html><style>.x, #y {display:none}</style><p class="a x">1<p id=y>2<p>Text', "Text"),
        ('<html><style>@media print {.x {display:none}}</style><p class="x">Text', "Text"),
        (
            "<html><style>.x {display:none} @media a {.x {display:block}}</style><p class=x>A",
            "A",
        ),
        (
            "On <time>Monday</time> <b>the</b> <dfn>fee</dfn> <nobr>rose</nobr>",
            "On Monday the fee rose",
        ),
        ("<p>See<video src=a>Your browser cannot play this</video></p>", "See"),
        ("<p><math><mi>x</mi></math> <widget size='2'>y</widget></p>", "x y"),
        ("<p><a title='a > b'>link</a></p>", "link"),
        ('<p>Cut</p><img class="wide" src="/a/b', "Cut"),
        ("<html><body><div><b>Cut sho", "Cut sho"),
        ("<p>it`s <b>what</b> it`s</p>", "it`s what it`s"),
        ("Put it in a <style> tag.<br>Thanks", "Put it in a <style> tag.\nThanks"),
    ],
)
def test_what_a_browser_shows(page, text):
    assert visible_text(page) == text


@pytest.mark.parametrize(
    "text",
    [
        "Vec<T> and Option<S> of Map<A, B> in Foo<P>",
        "<T as Iterator<Item=u8>>::next and <std::fs::File>",
        "if a<b and c>d, or x < 3",
        "From: Ann <ann@example.org>",
        "AT&T, fn f(x: &notify), ?a=1&copy=2",
        'My file: <robot><link name="arm"><!-- heavy --></link></robot><gazebo></gazebo>',
        "Mine is <map><frame>odom</frame><time>3</time></map>",
        'It says <frame name="base"/>',
        '<video src="a.mp4"> does not play',
        "Set <title>My page</title> is ignored",
        "the <script> tag fails, and I see </script> as text",
        '<input type="text"> does not get focus',
        "An open <!-- comment",
        "<3  spaces   stay ",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert visible_text(text) == text
