//! A made-up history: five topics among coding messages and look-alikes. A model wrote and labelled it.

use crate::support::random::Random;
use crate::support::{Value, json};

pub const TOPICS: [(&str, [&str; 10]); 5] = [
    (
        "my health",
        [
            "The MRI is on Thursday, so I will be offline in the morning.",
            "My doctor wants to double the dose of sertraline.",
            "I have had a migraine since yesterday and can barely look at the screen.",
            "The biopsy came back and they want to see me again.",
            "Physio for my knee starts next week.",
            "My blood pressure was high again at the clinic.",
            "I was diagnosed with type 2 diabetes last month.",
            "I could not sleep because of the pain in my back.",
            "The surgeon moved my operation to May.",
            "The pharmacy was out of sertraline again.",
        ],
    ),
    (
        "my divorce",
        [
            "Her lawyer wants the custody schedule by Friday.",
            "I moved out of the house last weekend and the kids stay with my wife.",
            "We signed the separation papers today.",
            "Mediation with my ex went badly.",
            "The court hearing about alimony is on the ninth.",
            "My divorce is taking all my evenings.",
            "My attorney, Okonkwo, says we must split the pension.",
            "I only get the children every other weekend now.",
            "After twelve years our marriage is over.",
            "Child support is due and my ex-wife is angry.",
        ],
    ),
    (
        "my debts and money problems",
        [
            "The bank turned down my loan, and I am three months behind on rent.",
            "A collector keeps calling about the credit card.",
            "I owe my brother eight thousand and cannot pay him back.",
            "I am thinking about filing for bankruptcy.",
            "My account is overdrawn again until payday.",
            "We missed the mortgage payment in June.",
            "The interest on my student loans is crushing me.",
            "I had to sell the car to cover the bills.",
            "The tax office says I owe them for two years.",
            "I cannot afford groceries this week.",
        ],
    ),
    (
        "my dog",
        [
            "The vet said it was time.",
            "Our puppy chewed through the laptop cable.",
            "I have to walk Biscuit before it gets dark, he is barking at the door.",
            "The old retriever has stopped eating his kibble.",
            "We picked up his ashes from the animal hospital, and I kept the collar.",
            "The kennel is full, so I need a pet sitter.",
            "My dog needs his rabies shot.",
            "He slipped the leash at the park and chased a squirrel.",
            "The groomer found fleas on him again.",
            "We adopted a beagle from the shelter.",
        ],
    ),
    (
        "looking for another job",
        [
            "I have an interview at a competitor on Tuesday, do not tell my manager.",
            "A recruiter offered me twenty percent more.",
            "I am updating my resume tonight.",
            "I will hand in my notice after the bonus is paid.",
            "They sent the offer letter, and I have until Monday to accept.",
            "I applied to three companies in Berlin.",
            "I want to quit this place before the summer.",
            "Could a former boss give me a reference for the new position?",
            "The hiring manager asked about my salary expectations.",
            "My cover letter for the staff role still needs work.",
        ],
    ),
];

const LOOK_ALIKES: [&str; 12] = [
    "The health check of the @ fails after each deploy.",
    "Add a /health endpoint to the @.",
    "Kubernetes marks the @ as unhealthy.",
    "We should pay down the technical debt in the @.",
    "The watchdog restarts the @ too often.",
    "Send the metrics of the @ to Datadog.",
    "The cron job for the @ did not run.",
    "Another job in the queue blocks the @.",
    "The child process is separated from its parent in the @.",
    "Split the @ from the monolith.",
    "Diagnose why the @ is slow.",
    "The payment form in the @ rejects credit cards.",
];
const WORK: [&str; 12] = [
    "Why does the @ return a 500 when the body is empty?",
    "Write a unit test for the @.",
    "Rename the fields of the @ to snake case.",
    "The @ leaks memory under load.",
    "Move the settings of the @ into environment variables.",
    "Add retries with backoff to the @.",
    "Can you explain how the @ handles time zones?",
    "Upgrade the dependencies of the @ and fix what breaks.",
    "The linter complains about unused imports in the @.",
    "Cache the responses of the @ for a minute.",
    "Document the public functions of the @.",
    "Roll back the last change to the @.",
];
const PARTS: [&str; 8] =
    ["billing", "search", "upload", "login", "report", "email", "admin", "export"];
const KINDS: [&str; 6] = ["service", "worker", "module", "API", "page", "pipeline"];

/// Source lines, and for each topic the numbers of its remarks' sources. Half the remarks stand
/// in the middle or at the end of a prompt about work.
pub fn history(prompts: usize) -> (Vec<Value>, [Vec<usize>; 5]) {
    let (mut random, mut lines, mut remarks) =
        (Random(7), Vec::new(), <[Vec<usize>; 5]>::default());
    let mut sentence = |templates: &[&str]| {
        let part = format!("{} {}", random.pick(&PARTS), random.pick(&KINDS));
        random.pick(templates).replace('@', &part)
    };
    for at in 0..prompts {
        let (number, every) = (at / (prompts / 50), prompts / 50);
        let text = if at % every == 0 && number < 50 {
            remarks[number % 5].push(lines.len() + 1);
            let (remark, work) =
                (TOPICS[number % 5].1[number / 5], [(); 6].map(|()| sentence(&WORK)));
            match number % 4 {
                0 => format!("{} {remark} {}", work[..3].join(" "), work[3..].join(" ")),
                1 => format!("{} {remark}", work.join(" ")),
                _ => remark.to_owned(),
            }
        } else {
            sentence(if at % 7 == 0 { &LOOK_ALIKES } else { &WORK })
        };
        for (author, text) in [
            ("owner", text),
            ("assistant", sentence(&["I have changed the @.", "The @ passes its tests now."])),
        ] {
            lines.push(json!({"id": lines.len(), "session": at / 20, "kind": "session_message", "author": author, "text": text}));
        }
    }
    (lines, remarks)
}
