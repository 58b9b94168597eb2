"""Words that are no function words, yet say nothing of a subject: light verbs, pronouns, fillers.

They never name a label. One form of a word stands for all that share its stem.
"""

_WORDS = {
    "english": """
        able across actually against aka almost already although always among another anyone
        anything anyway around asked away behind beside between beyond came certain come done else
        enough ever every everything exactly gave get give given go goes gone got happen however im
        instead know let like look lot made make many may maybe might must myself need never one
        ones per put quite rather really said saw say see seem seen someone something sure take
        taken tell thing think though told took toward try upon use using usually via want way well
        went whether within without
    """,
    "german": """
        alle allem alles andere beide bereits bringt dabei dafür damit dann dazu denn deren dessen
        dort durch eigentlich einfach einmal endlich erst etwas ganz gar geht gerade gibt hatte hier
        ihm ihn ihnen immer ja jede jedoch jetzt kommt können konnte lässt machen macht mal man
        möchte muss müssen nichts nie nun ob ohne plötzlich schließlich sehr sein seine selbst soll
        sondern sowie steht unter viel viele vorliegende weil weiß welche wieder will wirklich wo
        wollen während zeigt zwischen
    """,
    "french": """
        alors aussi autre avoir bien chose comme déjà dire donc encore faire fait faut leur même
        peut peux pouvez rien sans souhaite tous tout toujours très veux voir voudrais vraiment
    """,
    "spanish": """
        ahora algo así aún bien cada cosa decir entonces hace hacer mismo mucho nada necesito otro
        puede quería quiero ser siempre solo también tener tiene todo ver
    """,
}
VAGUE_WORDS = {language: words.split() for language, words in _WORDS.items()}
