"""Enough English to tell "the password is wrong" from "the password is swordfish"."""

from dormouse.redact._scan import word_set

GRAMMAR_WORDS = word_set("""
    a about above across after again against all almost already also always am an and another any anymore anything
    anyway anywhere are aren't around as at away back be because been before behind being below between both but by can
    can't cannot could did didn't do does doesn't don't down during each either else elsewhere enough even ever every
    everything everywhere few for from had has have he her here here's hers him his how however i i'll i'm if in inside
    instead into is isn't it it's its itself just later less like may maybe me might mine more most much must my neither
    never no nor not nothing now nowhere of off often on once one only onto or other otherwise our ours out outside
    over per perhaps please quite rather same she should since so some somehow something sometimes somewhere soon still
    such than that that's the their theirs them then there these they this those though through thus to today together
    tomorrow too twice under unless until up upon us very via was wasn't we well were what what's whatever when where
    whether which whichever while who whose why will with within without won't would yes yesterday yet you your yours
""")

# What is said of a password, what it is kept in, and the nouns and types that follow the word.
_ORDINARY = word_set("""
    absent access account active admin alone alphanumeric alright ambiguous answer api app argon argument array ascii
    ask attempt auth automatic bad bcrypt best better big binary bitwarden blank body bogus bool boolean box broken bug
    built button byte cache call case cause change char character check chosen ci clear cleartext click client code
    column command common complete complex config confirm constant cookie correct critical crucial culprit current
    custom dash data database db dead default description dict difficult digest digit doc done doppler drawn due
    dummy dynamic easy eight email empty enter entry env environment equal error everyone exact example exist expire
    expiry extra fail failure fake false feature fetch field file final fine first five fix flag flaky float flow
    forgot forgotten form format found four free fresh garbage generate generic get given global gone good got great
    guess handler hard hash header held help helper hex hidden high hint history huge id identical important incorrect
    info input insecure int integer internal invalid irrelevant issue json keepass kept key keychain keyring known label
    lambda large last lastpass latter leak left legacy length let level limit line link list literal live local log
    logic login long longer look lost low lowercase made main manager mandatory manual match max meant message method
    min mismatch mode model module name necessary need new next nice normal note number numeric object obsolete obvious
    ok okay old opaque open option optional order output overkill overwritten page pair param parameter part pass passwd
    passphrase password path pattern personal pin plain plaintext point policy poor prefix present private problem
    prompt protect provider public put pw pwd question random raw read ready real reason record recovery redundant
    regex request require reset response rest result return reuse right risk rule run safe salt save scheme screen
    scrypt secret secretstr secure see seen self send sent separate server service set setup seven short shorter shown
    sign signin similar simple six slow small source special spec sso stale standard state static status step stolen
    storage store str strength strict string strong stronger stuck stuff super support sure symbol sync system table
    taken temporary ten test text thing three thrown time token tough tricky trivial trouble true try twelve two type
    typo unicode unique unknown unsafe unset update uppercase url use user username usual valid value var varchar
    variable vault verify version void way weak weaker weird whole wide word work worse write written wrong await yield
    bound brittle corrupt deterministic ephemeral external fragile illegal incomplete inline intact lengthy
    blind broke came comes gets goes lives looks seems stays works fails went told said sold split spelt lame silly
    add avoid choose copy create delete keep make paste pick print provide remove rotate show specify supply start stop
""")
_ENDINGS = (
    "ed",
    "ing",
    "ly",
    "able",
    "ible",
    "tion",
    "sion",
    "ive",
    "less",
    "ous",
    "ful",
    "ment",
    "ness",
    "ity",
    "ries",
)
_LONGER_ENDINGS = ("ent", "ant", "ical", "ial", "ional", "ific", "atic", "ary", "ory", "ance", "ence", "ator")


def is_ordinary(word: str) -> bool:
    """Whether a word is more likely said about a password than chosen as one."""
    word = word.lower().replace("’", "'")
    if "-" in word:
        parts = word.split("-")
        return is_ordinary(parts[-1]) or (len(parts) == 2 and is_ordinary(parts[0]))
    if word in GRAMMAR_WORDS or word in _ORDINARY or word.removesuffix("s") in _ORDINARY:
        return True
    return word.endswith(_ENDINGS) or (len(word) > 8 and word.endswith(_LONGER_ENDINGS))
