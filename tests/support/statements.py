"""Pairs of statements that an embedding puts side by side."""

DIFFERENT = [
    # Opposites, and a word in another's place.
    ("Enable the retry flag", "Disable the retry flag"),
    ("Mute the disk alert at night", "Unmute the disk alert at night"),
    ("Tighten the rate limit", "Loosen the rate limit"),
    ("Back up the staging database", "Back up the production database"),
    ("The cache is warm", "The cache can be warm"),
    ("Den Cache einschalten", "Den Cache ausschalten"),
    ("缓存已启用", "缓存已禁用"),
    ("calls getUser", "calls getOrder"),
    ("in db_pool.py", "in db_lock.py"),
    ("see ENG-1", "see OPS-1"),
    ("the limit is three", "the limit is five"),
    ("use plan A", "use plan B"),
    # Roles.
    ("redis over memcached", "memcached over redis"),
    ("asha reviews the work of bruno", "bruno reviews the work of asha"),
    ("the gateway calls the billing worker", "the billing worker calls the gateway"),
    ("copy from staging to production", "copy to staging from production"),
    ("move from 20 to 50", "move from 50 to 20"),
    ("A square is a rectangle", "A rectangle is a square"),
    ("Asha is the deputy of Bruno", "Bruno is the deputy of Asha"),
    ("Asha paged Bruno", "Asha was paged by Bruno"),
    ("Drain the node, restart the pod", "Restart the pod, drain the node"),
    ("If the build fails, the deploy stops", "If the deploy stops, the build fails"),
    ("Reads are cached and writes are not", "Writes are cached and reads are not"),
    # Modal verbs and negations.
    ("Clients must retry", "Clients may retry"),
    ("We should drop the index", "We will drop the index"),
    ("We drop the index", "We could drop the index"),
    ("it is safe", "it isn't safe"),
    ("you can restart it", "you can't restart it"),
    ("always retry", "never retry"),
    ("No, deploys on Friday", "No deploys on Friday"),
    # What is added.
    ("Retry failed jobs", "Retry failed jobs unless they charge a card"),
    ("We deploy daily.", "We deploy daily. Billing is exempt."),
    ("The backup works", "The backup rarely works"),
    ("The backup works.", "The backup works?"),
    # Symbols.
    ("the offset is -5", "the offset is 5"),
    ("alert at rate > 10", "alert at rate < 10"),
    ("run it with -r", "run it with -R"),
    ("the link carries 5 MB", "the link carries 5 Mb"),
    ("written in C", "written in C++"),
]

SAME = [
    ("Enable the retry flag", "enable  the retry flag."),
    ("Enable the retry flag!", "Enable `retry` flag"),
    ("Restart our workers each night.", "Restart the workers every night."),
    ("Don\u2019t deploy on Fridays.", "Do not deploy on Fridays."),
    ("You can't skip review.", "You cannot skip review."),
    ("On Fridays, deploys are frozen.", "Deploys are frozen on Fridays."),
    ("Lint, test, and ship.", "Lint, test and ship"),
    ("The limit is 20.", "20 is the limit"),
]
