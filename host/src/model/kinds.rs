//! The closed vocabularies. Each name is the same in the store, in JSON and on screen.

/// An enum named in snake case, and read in any letter case and with `-` for `_`. The store holds
/// these names, so a variant that is renamed must keep its old one with `= "name"`.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident $(= $text:literal)?),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(strum::Display, strum::IntoStaticStr, strum::VariantNames)]
        #[strum(serialize_all = "snake_case")]
        pub enum $name {
            $($(#[$note])* $(#[strum(serialize = $text)])? $variant),+
        }

        impl $name {
            pub const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;

            pub fn name(self) -> &'static str {
                self.into()
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let name = text.trim().to_ascii_lowercase().replace(['-', ' '], "_");
                let found = [$(Self::$variant),+].into_iter().find(|each| each.name() == name);
                found.ok_or_else(|| format!("expected one of: {}", Self::NAMES.join(", ")))
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.serialize_str(self.name())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

named!(SourceKind {
    SessionMessage,
    Note,
    PrBody,
    PrComment,
    Review,
    ReviewComment,
    IssueBody,
    IssueComment,
    CommitMessage,
    PrEvent,
    FileExcerpt,
    Action,
});

named!(Author { Owner, Assistant, Person, Bot });

named!(
    /// An author's weight in judging.
    Standing { Owner, Maintainer, Assistant, Other }
);

impl Standing {
    pub fn of(author: Author, association: Option<&str>) -> Self {
        let maintains = |association: &str| {
            ["OWNER", "MEMBER", "COLLABORATOR"].iter().any(|a| a.eq_ignore_ascii_case(association))
        };
        match author {
            Author::Owner => Self::Owner,
            Author::Assistant => Self::Assistant,
            Author::Person if association.is_some_and(maintains) => Self::Maintainer,
            Author::Person | Author::Bot => Self::Other,
        }
    }
}

named!(RecordKind {
    Decision,
    Constraint,
    Implementation,
    Finding,
    DeadEnd,
    Question,
    Fact,
    Lesson,
});

impl RecordKind {
    /// Decisions and constraints bind: they have a stance, and count as one kind in a chain.
    pub fn binds(self) -> bool {
        matches!(self, Self::Decision | Self::Constraint)
    }
}

named!(Stance { Do, Dont, Defer });

named!(Role { States, Proposes, Rejects, Explains, Implements, Decides });

named!(
    /// What a citation is for.
    Purpose {
        Evidence,
        Adoption,
        /// Evidence on an option, which never supports the record.
        Option,
        /// The owner's words behind a retraction or a withdrawal.
        Reason,
    }
);

named!(OptionOutcome { Chosen, Rejected, Deferred, Proposed });

named!(State { Active, Candidate, Superseded, Withdrawn });

named!(
    /// Why the judge gave a record its state.
    Ground {
        Supported,
        Withdrawn,
        Superseded,
        Quarantined,
        NoEvidence,
        NoAdoption,
        /// An implementation with no `implements` evidence from a commit or a file.
        NotImplemented,
        /// Fit, but a rival holds the place that it asked for.
        PlaceTaken,
        /// Fit, but what it would replace is withdrawn or quarantined.
        NoPlace,
    }
);

named!(
    /// What set off a change of state.
    Cause { Saved, Amended, Forget, Imported }
);

named!(
    /// The way a request came in.
    Via { Cli, Mcp, Hook }
);

named!(
    /// What a row of the audit log reports.
    Operation {
        Save,
        Amend,
        Revise,
        Retire,
        Unretire,
        Pin,
        Checkpoint,
        Rollback,
        Forget,
        ForgetRefused,
        Import,
        Merge,
        Rename,
    }
);

named!(
    /// What a short text on a record is.
    LabelKind { Path, Tag, Metadata }
);
