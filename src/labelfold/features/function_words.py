"""Words that carry grammar or courtesy, not a topic.

scikit-learn's English list is not used, since it holds "bill", "amount", "system" and "fire".
"""

from collections import Counter
from collections.abc import Mapping

_WORDS = {
    "English": """
        about after again all also am an and any are aren't as at be because been before being both
        but by can can't cannot could couldn't dear did didn't do does doesn't doing don't during
        each even for from had has hasn't have haven't having he hello her here hi him his how i'd
        i'll i'm i've if in into is isn't it it's its just me more most much my no nor not now of
        off on once only or other our out over please regards she should since so some still such
        than thank thanks that that's the their them then there there's these they this those
        through to too until up us very was wasn't we we're we've were what when where which while
        who why will with won't would yet you you're your
    """,
    "German": """
        aber als am an auch auf aus bei bin bis bitte da danke das dass dem den der des die diese
        dieser doch du ein eine einem einen einer er es für habe haben hallo hat ich ihr ihre im in
        ist kann kein keine man mehr mein meine meinem meinen meiner mich mir mit nach nicht noch
        nur oder schon seit sich sie sind so um und uns vom von vor war was wenn werden wie wir wird
        wurde zu zum zur über
    """,
    "French": """
        ai au aux avec avez bonjour c'est ce ces cette dans de depuis des du elle en est et il ils
        j'ai je la le les ma mais me merci mes mon n'ai n'est ne nous on ou par pas plus pour que
        qui sa se ses son sont suis sur un une votre vous à été être
    """,
    "Spanish": """
        al como con cuando de del desde el en es esta este está favor gracias ha hay he hola la las
        le lo los me mi mis muy más no para pero por porque puedo que se si sin son su sus tengo un
        una ya yo
    """,
    "Portuguese": """
        ao as com como da das de do dos ele em esta este está eu foi já mais mas me meu minha muito
        na nas no nos não obrigado olá os ou para pela pelo por que se sem seu sua um uma à é
    """,
    "Italian": """
        al alla anche che ci ciao come con da dal dei del della di gli grazie ha ho il in io la le
        lo ma mi mia mio nel nella non per più questo se si sono su sul un una è
    """,
    "Dutch": """
        aan al als bedankt ben bij dat de die dit een en er geen hallo heb heeft het ik in is je kan
        maar me met mijn naar niet nog of om ook op te uit van voor was wat we wordt zijn
    """,
    "Russian": """
        а без бы был была было в вы да для до его если же за здравствуйте и из или к как когда ли
        меня мне мой моя мы на не нет но о он она от по пожалуйста после при с спасибо так то у уже
        что это я
    """,
    "Hindi": "और इस एक कर का कि की के को गया तो था नहीं ने पर भी मुझे में मेरा मेरी मैं यह रहा से है हैं हो",
    "Arabic": "أن أنا أو إلى التي الذي على عن في كان لا لم ما مع من هذا هذه هل هو هي و",
    "Japanese": """
        が から され した して しま せん た ださ てい でき です でし と ない に の は ま まし
        ます ませ も を いま きま くだ さい で れま りま がで
    """,
}
_LISTS = {language: frozenset(words.split()) for language, words in _WORDS.items()}
_LANGUAGES_PER_WORD = Counter(word for words in _LISTS.values() for word in words)
# The share of a corpus that words peculiar to one list must have for its language to be present.
_MIN_SHARE = 0.01


def find_function_words(counts: Mapping[str, float]) -> set[str]:
    """The function words of the languages in a corpus, given how often each term occurs.

    Other lists do not apply, so that English text keeps "die", "war" and "son".
    """
    needed = _MIN_SHARE * sum(counts.values())
    found: set[str] = set()
    for words in _LISTS.values():
        peculiar = [counts[w] for w in words if w in counts and _LANGUAGES_PER_WORD[w] == 1]
        # One frequent word is more likely a topic in another language.
        if sum(peculiar) - max(peculiar, default=0) >= needed:
            found |= words
    return found
