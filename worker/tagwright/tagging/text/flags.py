"""The meaning of the small integers in the text layer's arrays."""

from typing import Final

# Kinds of character. From DIGIT on, they run together into one word. Thai letters count as KATAKANA.
SPACE, NEWLINE, PUNCTUATION, PICTURE, IDEOGRAPH, HIRAGANA, KATAKANA, DIGIT, SMALL_LETTER, BIG_LETTER = range(10)

# Bits of a token's flags.
TITLE: Final = 1
BREAK: Final = 2  # Punctuation or the end of a line comes before it, so no phrase runs across.
SENTENCE: Final = 4  # It starts one.
HYPHEN: Final = 8  # A hyphen alone joins it to the token before.
CAPITAL: Final = 16  # It holds a capital letter.
UPPER: Final = 32  # It holds several, and they are most of it: "SVM", "GPUs".
NUMBER: Final = 64  # It holds no letter, or too many digits to be a name.
SYMBOL: Final = 128  # An emoji, "!" or "?".
ADDRESS: Final = 256  # Part of a URL, a mail address, a handle, or a phone or account number.
HAN: Final = 512  # Chinese characters, kana or Thai, written without spaces.
DIGITS: Final = 1024  # It holds a digit.
BRACKET: Final = 2048  # An opening bracket comes before it.
POSSESSIVE: Final = 4096  # An "'s" followed it, and is not part of it.
QUOTE: Final = 8192  # A quotation mark or "#" touches its start.
COMMA: Final = 16384  # One comes before it.

# Word classes. Those up to PARTICIPLE can be part of a noun phrase.
NOUN, NAME, ADJECTIVE, GERUND, PARTICIPLE, VERB, ADVERB, NUMERAL, FUNCTION, DETERMINER, PREPOSITION, AUXILIARY = range(
    12
)
WORD_CLASSES: Final = 12

# Bits of a word's traits in the lexicon.
STOP: Final = 1
LINK: Final = 2  # A stop word that can stand inside a term: "of", "de".
PREFIX: Final = 4  # Keeps the hyphen after it: "non", "anti", "co".
VAGUE: Final = 8  # Says nothing as a tag of its own: "thing", "paper", "tuesday".
OFTEN_NAME: Final = 16  # A plural that is also a name, and then stays as it is: "Windows".
ALSO_NOUN: Final = 32  # Usually of another class, but a noun after an article.
EMPTY: Final = 64  # Adds nothing at the start of a phrase: "new", "various", "mr".
USER_STOP: Final = 128  # One of the pipeline's own stop words.
COMPANY: Final = 1024  # Shows that the words before it are a name: "inc".
TERM_HEAD: Final = 512  # Ends many technical terms, which authors like to capitalise: "networks".
HOLLOW: Final = 256  # Makes no tag even with words before it: "the dumbest thing".
COPULA: Final = 2048  # In a Romance language, an adjective comes next: "est", "muy".
COMPUTING: Final = 4096  # Shows that an "R" or "C" nearby is the language: "compiler".

# Bits of what the lexicon knows of two English words in a row.
COMPOUND: Final = 1  # They are a noun of the dictionary.
FIXED_PLURAL: Final = 2  # "united states"
HYPHENATED: Final = 4  # "wi-fi"
CLOSED: Final = 8  # "e-mail" is written "email".
EPONYM: Final = 16  # "alzheimer's disease"

# Columns of a lexicon entry. A word's singular is the word less CUT characters, plus the characters from ENDING on.
# KIND is a finer class. MARKED is how often an English word is capitalised, and a Chinese word's idf, from 0 to 100.
ZIPF, CLASS, TRAITS, KIND, MARKED, CUT, ENDING = range(7)
ENTRY_COLUMNS: Final = 12
