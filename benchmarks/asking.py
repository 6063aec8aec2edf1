"""How often `ask` gives the right answer, or rightly none, over wordings that are not among its examples.

    python benchmarks/asking.py [--held-out] [--verbose]

The questions are model-labelled. Each has words that its answer must hold, or `-` if nothing is known.
The embedding model must have been downloaded.
"""

import os
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path

import dormouse

PROFILE = {
    "identity": "# Me\n- Name: Noor Haddad\n- Platform engineer at Brightwave\n- Lives in Porto\n",
    "goals": "- Run a half marathon in spring\n- Learn Portuguese to B2\n",
    "people": "- Dana Weiss is my manager\n- My daughter Lina is six\n",
    "preferences": "- Deep work window: 8 to 11 in the morning\n- Green tea, no coffee\n- Aisle seat on flights\n",
    "prohibitions": "- Never send mail in my name\n",
}
TUNING = """Remind me what I'm called|Noor; Which firm employs me?|Brightwave; What city is home for me?|Porto
Give me a quick bio of myself|Noor; What am I hoping to get done this year?|marathon; Who's my boss?|Dana
How old is my kid?|Lina; When do I concentrate best?|8 to 11; What do I drink?|tea; Window or aisle for me?|Aisle
Is there anything you're forbidden from doing?|mail
Anything scheduled today?|Dentist; Got any meetings tomorrow?|Budget
When's the dentist?|Dentist; What's happening today?|Dentist; How recovered am I?|62; recovery yesterday|81
What's my resting heart rate?|54; How many hours did I sleep last night?|7.5; Any advice from you yesterday?|stand-up
What were yesterday's recommendations?|stand-up; What's still on my list?|tax; Anything due today?|tax
How did the vendor thing end?|cut scope; What did I put in my journal yesterday?|drained
Who are Alex's teammates?|Priya; Who employs Priya?|Initech; Which people does Alex collaborate with?|Priya
Our supplier is late again. Has that come up before?|cut scope; Ever had a vendor slip a deadline?|cut scope
What's the deploy command?|make ship; Which database do we use?|PostgreSQL
What's my shoe size?|-; Who is my dentist's assistant?|-; What did the agent suggest on 2020-01-01?|-
What was my blood pressure?|-; Who does Marta work with?|-; What's my favourite colour?|-; How tall is Everest?|-
Have I ever lost my passport abroad?|-; Which CSS framework do we use?|-; What is my wife's birthday?|-"""
HELD_OUT = """What's my full name?|Noor; Who do I work for?|Brightwave; Where am I based?|Porto; Tell me who I am|Noor
What's my job title?|Platform; Which language am I learning?|Portuguese; What am I striving for?|marathon
Who manages me?|Dana; What's my daughter called?|Lina; What hours do I keep for focused work?|8 to 11
Do I like coffee?|tea; Where do I like to sit on a plane?|Aisle; What have I ruled out?|mail
Do I have appointments today?|Dentist; What's lined up for tomorrow?|Budget; Run me through today's schedule|Dentist
What time is the budget review?|Budget; Am I booked tomorrow?|Budget; What's my recovery score this morning?|62
How was my recovery yesterday?|81; How long did I sleep?|7.5; Latest resting heart rate?|54
What did you advise yesterday?|stand-up; Remind me of the assistant's proposals from yesterday|stand-up
What have I got to do?|tax; Which to-dos are pending?|tax; What was my diary entry yesterday?|drained
Who works alongside Alex?|Priya; Where is Alex employed?|Initech; Who are Priya's co-workers?|Alex
A contractor missed a delivery date: have I seen anything like it?|cut scope
Was there a time a vendor was late?|cut scope
How do we ship a release?|make ship; Where are customer records kept?|PostgreSQL
What's my passport number?|-; What was my weight yesterday?|-; Who does Tomasz report to?|-; What car do I drive?|-
What's my favourite band?|-; Who wrote Hamlet?|-; Have I dealt with a burst pipe before?|-; Which linter do we use?|-
What was on my calendar on 2020-01-01?|-; What are my allergies?|-"""


def live(memory: dormouse.Client) -> None:
    today, yesterday, tomorrow = (date.today() + timedelta(days) for days in (0, -1, 1))
    memory.record("calendar", "Dentist", at=f"{today} 23:30", until=f"{today} 23:55")
    memory.record("calendar", "Budget review", at=f"{tomorrow} 10:00", until=f"{tomorrow} 11:00")
    memory.record("signal", "recovery", value=81, at=f"{yesterday} 07:00")
    for name, value in {"recovery": 62, "resting heart rate": 54, "sleep hours": 7.5}.items():
        memory.record("signal", name, value=value, at=f"{today} 00:00")
    memory.record("suggestion", "Move the stand-up to ten", at=f"{yesterday} 16:00")
    memory.record("diary", "Felt drained after the long planning call.", at=f"{yesterday} 21:00")
    memory.record("outcome", "A vendor missed its deadline, so we cut scope and shipped on time", at="2026-01-05")
    memory.record("task", "File the tax return", due=today)
    for said in ("Alex Chen works at Initech", "Priya Raman works at Initech", "We deploy with make ship."):
        memory.remember(said)
    memory.remember("Customer records are stored in PostgreSQL.")


def measure(questions: str) -> str:
    cases = [case.split("|") for line in questions.splitlines() for case in line.split("; ")]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DORMOUSE_HOME=folder, DORMOUSE_WORKER="off")
        Path(folder, "profile").mkdir()
        for page, text in PROFILE.items():
            Path(folder, "profile", f"{page}.md").write_text(text)
        with dormouse.open(folder) as memory:
            live(memory)
            answers = [(question, wanted, memory.ask(question)) for question, wanted in cases]
    right = [wanted in answer.text if wanted != "-" else not answer.sources for _, wanted, answer in answers]
    for (question, _, answer), is_right in zip(answers, right, strict=True):
        if "--verbose" in sys.argv and not is_right:
            print(f"  {question} -> {answer.text[:100]!r}")
    known = [ok for ok, (_, wanted) in zip(right, cases, strict=True) if wanted != "-"]
    return (
        f"{sum(known)} of {len(known)} answered; {sum(right) - sum(known)} of {len(cases) - len(known)} rightly unknown"
    )


if __name__ == "__main__":
    for embeddings in ("on", "off"):
        os.environ["DORMOUSE_EMBEDDINGS"] = embeddings
        print(f"Model {embeddings}:", measure(HELD_OUT if "--held-out" in sys.argv else TUNING))
