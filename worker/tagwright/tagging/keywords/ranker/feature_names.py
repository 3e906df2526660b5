"""The inputs of the ranker's networks. Counts enter as logarithms. Stored rankers rely on these numbers."""

from typing import Final

# How the text uses the phrase.
IN_TITLE: Final = 0  # the title has it
EARLY_COUNT: Final = 1  # its uses among the first 200 tokens
OPEN_LEFT: Final = 2  # the share of its uses that no phrase runs into
OPEN_RIGHT: Final = 3  # the share of its uses that run on into no phrase
AS_NAME: Final = 4  # the share of its uses with capitals inside a sentence
AS_ABBREVIATION: Final = 5  # the share of its uses in capitals
IN_SMALL: Final = 6  # the share of its uses in small letters
IN_HEADING: Final = 7  # the share of its uses in a heading
QUOTED: Final = 8  # the share of its uses after a quotation mark or "#"
LISTED: Final = 9  # the share of its uses beside a comma
AS_PLURAL: Final = 10  # the share of its uses that are inflected
AFTER_BREAK: Final = 11  # the share of its uses after punctuation
AFTER_DETERMINER: Final = 12  # the share of its uses after a determiner
AFTER_PREPOSITION: Final = 13  # the share of its uses after a preposition
AFTER_VERB: Final = 14  # the share of its uses after a verb
BEFORE_BREAK: Final = 15  # the share of its uses before punctuation
BEFORE_VERB: Final = 16  # the share of its uses before a verb
BEFORE_PREPOSITION: Final = 17  # the share of its uses before a preposition
WHOLE_IN_TITLE: Final = 18  # the title has it as a whole phrase
COUNT: Final = 19  # its uses
ONCE: Final = 20  # it has only one
WHOLE_COUNT: Final = 21  # its uses as a whole phrase
WHOLE_SHARE: Final = 22  # their share
NEVER_WHOLE: Final = 23  # it is always part of a longer phrase
FIRST_PLACE: Final = 24  # the tokens before its first use
FIRST_SHARE: Final = 25  # their share of the text
LAST_SHARE: Final = 26  # the share of the text up to its last use
STARTS_EARLY: Final = 27  # it is among the first 40 tokens
LONGER_SHARE: Final = 28  # the share of its uses inside the commonest longer phrase
OWN_COUNT: Final = 29  # its other uses
ABBREVIATED: Final = 30  # the text defines an acronym for it
ALWAYS_NAME: Final = 31  # it has capitals, and is never in small letters
HEADING_COUNT: Final = 32  # its uses in headings
TEXT_SIZE: Final = 33  # the text's tokens
TEXT_HAS_TITLE: Final = 34  # the text has a title
TEXT_NAME_SHARE: Final = 35  # the share of the text's tokens that are names

# What its words are. The head is its main noun, and the edge is the word at its other end.
ONE_WORD: Final = 36  # stop words inside it are not counted
TWO_WORDS: Final = 37
THREE_WORDS: Final = 38
HAS_LINK: Final = 39  # "degree of freedom"
HAS_HYPHEN: Final = 40
HAS_DIGITS: Final = 41
CHARACTERS: Final = 42
VERY_SHORT: Final = 43  # one or two characters
HAS_SINGLE_LETTER: Final = 44
RAREST_ZIPF: Final = 45  # in the language
COMMONEST_ZIPF: Final = 46
MEAN_ZIPF: Final = 47
EDGE_ZIPF: Final = 48
HEAD_ZIPF: Final = 49
HAS_UNLISTED: Final = 50  # the lexicon lacks one of its words
FEWEST_USES: Final = 51  # of one of its words in this text
MOST_USES: Final = 52
MEAN_USES: Final = 53
EDGE_USES: Final = 54
HEAD_USES: Final = 55
SHARE_OF_FEWEST: Final = 56  # its own uses over FEWEST_USES
SHARE_OF_MOST: Final = 57
MEAN_WEIGHT: Final = 58  # of its words: uses times rarity
TITLED_SHARE: Final = 59  # of its words, those that the title has
MEAN_MARKED: Final = 60  # the lexicon's MARKED
EDGE_ADJECTIVE: Final = 61
EDGE_GERUND: Final = 62
EDGE_VERB: Final = 63
EDGE_NAME: Final = 64
HEAD_NAME: Final = 65
HEAD_GERUND: Final = 66
HEAD_NO_NOUN: Final = 67  # in this sentence
HEAD_SELDOM_NOUN: Final = 68  # in the lexicon
HEAD_VAGUE: Final = 69
EDGE_VAGUE: Final = 70
IS_COMPOUND: Final = 71  # it is a noun of the dictionary
ENDS_IN_COMPOUND: Final = 72  # its last two words are
PLURAL_INSIDE: Final = 73  # the word before its head is a plural
# Chinese has no use for the last three, and puts these in their places.
HEAD_UNLISTED, FOUR_CHARACTERS, HEAD_CHARACTERS = IS_COMPOUND, ENDS_IN_COMPOUND, PLURAL_INSIDE

FEATURES: Final = 74
