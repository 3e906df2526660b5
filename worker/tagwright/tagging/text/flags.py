"""The meaning of the small integers in the text layer's arrays."""

from typing import Final

# Kinds of character. From DIGIT on, they run together into one word. Thai letters count as KATAKANA.
SPACE, NEWLINE, PUNCTUATION, PICTURE, IDEOGRAPH, HIRAGANA, KATAKANA, DIGIT, SMALL_LETTER, BIG_LETTER = range(10)

# What a segmenter says of a character in a script without spaces. Otherwise a word ends where the script changes.
WORD_STARTS: Final = 1
WORD_GOES_ON: Final = 2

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
UNSURE: Final = 8192  # An ending that may be part of the word, or a word that the lemmatiser did not know.

# A word's CUE in the lexicon, if it has one.
UNIT: Final = 1  # "kg", "microgram"
LABEL: Final = 2  # The number after it makes no name: "figure", "invoice".
GRADE: Final = 3  # The number after it tells kinds apart: "type", "stage".
HONORIFIC: Final = 4  # "miss", "dr"
PARTICLE: Final = 5  # Part of the surname after it: "van", "de".
BOUND: Final = 6  # Means nothing without the word before it: "vitro", "hoc".
OBLIQUE: Final = 7  # Holds a preposition, a conjunction or a case ending, which a tag must not.
PLURAL: Final = 8  # In German, no singular has this form. In a Romance language, it looks plural and stays so.

# Bits of what the lexicon knows of two English words in a row.
COMPOUND: Final = 1  # They are a noun of the dictionary.
FIXED_PLURAL: Final = 2  # "united states"
HYPHENATED: Final = 4  # "wi-fi"
CLOSED: Final = 8  # "e-mail" is written "email".
EPONYM: Final = 16  # "alzheimer's disease"

# Columns of a lexicon entry. A word's dictionary form is the word less CUT characters, plus those from ENDING on.
# KIND is a finer class, or a noun's gender. MARKED is how often an English word is capitalised, and a Chinese word's
# idf, from 0 to 100.
ZIPF, CLASS, TRAITS, KIND, MARKED, CUE, CUT, ENDING = range(8)
ENTRY_COLUMNS: Final = 20
# As CUT: all of it, however many vowel marks it was written with.
WHOLE_WORD: Final = 255
