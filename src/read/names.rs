//! The usual names of columns, in any case and spelling: `source`, `Source ID`, `FromNodeId`.

/// Best first. Each list is words with spaces between.
const SOURCES: &str = "source src from origin orig sender payer caller citing follower parent \
                       regulator tf bait subject head ego row start";
const TARGETS: &str = "target dst dest destination tgt trg to sink receiver recipient payee callee \
                       cited followee followed child prey object tail alter col column end";
/// Words that only say that a column holds ids.
const FILLERS: &str = "node nodes vertex id ids name idx key";
/// Things that get numbered in a header, as in `protein1 protein2`.
const THINGS: &str = "node vertex id name gene protein interactor symbol user account member person \
                      friend partner contact neighbor neighbour \
                      author actor item entity word page paper var col column";
const LESSER_WEIGHTS: &str = "w wt n score value count counts strength amount freq frequency \
                              similarity confidence rating probability intensity volume flow";
const TIMES: &str = "time times timestamp ts t date datetime year month day week hour epoch unix \
                     unixtime created updated timeset start end since at";
/// What else an edge may have that is neither of its ends nor a weight.
const DETAILS: &str = "type kind label relation relationship rel predicate interaction category \
                       class layer sign color colour distance dist length cost rank p q pvalue pval \
                       fdr lat lon latitude longitude";
const REMARKS: &str = "note notes comment comments remark remarks";
const CLASSES: &str = "target y category group community cluster set sets pathway term module list";

/// Columns after this many are found only when the user names them.
const MAX_COLUMNS: usize = 200;

fn rank(list: &str, word: &str) -> Option<usize> {
    list.split(' ').position(|known| known == word)
}

fn has(list: &str, word: &str) -> bool {
    rank(list, word).is_some()
}

/// A column's name as lower-case words.
#[derive(Default, PartialEq)]
pub struct Name(Vec<String>);

impl Name {
    pub const NONE: &Self = &Self(Vec::new());

    pub fn new(text: &str) -> Self {
        let (mut words, mut previous) = (Vec::<String>::new(), ' ');
        for c in text.chars().take(100) {
            let starts_word = !previous.is_alphanumeric()
                || previous.is_numeric() != c.is_numeric()
                || previous.is_lowercase() && c.is_uppercase();
            if c.is_alphanumeric() {
                if starts_word {
                    words.push(String::new());
                }
                words.last_mut().into_iter().for_each(|word| word.extend(c.to_lowercase()));
            }
            previous = c;
        }
        Self(words)
    }

    pub fn all<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<Self> {
        texts.into_iter().take(MAX_COLUMNS).map(|text| Self::new(text)).collect()
    }

    fn mentions(&self, list: &str) -> bool {
        self.0.iter().any(|word| has(list, word))
    }

    /// The one word that the name has besides fillers.
    fn keyword(&self) -> Option<&str> {
        let mut words = self.0.iter().filter(|word| !has(FILLERS, word));
        words.next().filter(|_| words.next().is_none()).map(String::as_str)
    }

    fn is_one_of(&self, list: &str) -> bool {
        self.keyword().is_some_and(|word| has(list, word))
    }

    /// The words before a final number: `user` for `user17`.
    pub fn stem(&self) -> &[String] {
        self.0.split_last().map_or(&[], |(_, stem)| stem)
    }

    pub fn has_number(&self) -> bool {
        self.0.iter().any(|word| word.starts_with(char::is_numeric))
    }

    /// Unnamed, or as a dataframe or database numbers its rows.
    pub fn is_index(&self) -> bool {
        has(" unnamed0 index indexlevel0 rowid rownr", &self.0.concat())
    }

    /// Made up by a program, as `V3` and `column_3` are.
    pub fn is_placeholder(&self) -> bool {
        self.is_index()
            || self.has_number() && has(" v x c col column field var", &self.stem().concat())
    }

    /// Whether people would give this name to a column of an edge list.
    pub fn is_familiar(&self) -> bool {
        !self.has_number()
            && (self.is_one_of(SOURCES)
                || self.is_target()
                || self.node_rank().is_some()
                || self.weight_rank() == Some(0))
    }

    pub fn is_target(&self) -> bool {
        self.is_one_of(TARGETS)
    }

    /// How surely the column is a weight; 0 is best.
    pub fn weight_rank(&self) -> Option<u8> {
        match self.0.concat().as_str() {
            "weight" | "weights" | "gewicht" | "poids" | "peso" => Some(0),
            _ if self.mentions("weight weights") => Some(1),
            "combinedscore" => Some(1),
            _ => (self.mentions(LESSER_WEIGHTS) && !self.is_detail()).then_some(2),
        }
    }

    /// Whether the column describes an edge, and is neither one of its ends nor its weight.
    pub fn is_detail(&self) -> bool {
        self.mentions(TIMES)
            || self.mentions(DETAILS)
            || self.is_remark()
            || has("id edgeid key", &self.0.concat())
    }

    pub fn is_remark(&self) -> bool {
        self.mentions(REMARKS)
    }

    pub fn is_identifier(&self) -> bool {
        self.mentions("id ids idx index key code")
    }

    /// How surely the column holds the nodes of a labels file; 0 is best.
    pub fn node_rank(&self) -> Option<u8> {
        match self.keyword() {
            _ if self.0.is_empty() || self.class_rank().is_some() => None,
            Some(word) => has(THINGS, word).then_some(2),
            None if !self.0.iter().all(|word| has(FILLERS, word)) => None,
            None if self.mentions("node nodes vertex") => Some(0),
            None => Some(if self.mentions("id ids") { 1 } else { 2 }),
        }
    }

    /// How surely the column holds classes or sets; 0 is best.
    pub fn class_rank(&self) -> Option<u8> {
        match self.mentions("label labels class") {
            true => Some(0),
            false => (self.is_one_of(CLASSES) || self.0.concat() == "geneset").then_some(1),
        }
    }
}

/// Two columns whose names make them the ends of an edge.
pub struct Ends {
    pub source: usize,
    pub target: usize,
    pub kind: EndsKind,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum EndsKind {
    /// `source` and `target`.
    Plain,
    /// `from_account` and `to_account`, `gene1` and `gene2`, or `u` and `v`.
    Usual,
    /// Any other pair like `city_a` and `city_b`, which might as well be two ids.
    Numbered,
}

pub fn find_ends(names: &[Name]) -> Option<Ends> {
    let columns = || names.iter().enumerate();
    let may_be_source = |name: &Name| name.mentions(SOURCES) || name.mentions("1 a u i");
    let pairs = columns().filter(|(_, name)| may_be_source(name)).flat_map(|(source, first)| {
        columns().filter_map(move |(target, second)| {
            // Further right, `start` and `end` are times.
            let is_span = first.0 == ["start"] && source > 1;
            Some((match_ends(first, second).filter(|_| !is_span)?, source, target))
        })
    });
    pairs.min().map(|((kind, _), source, target)| Ends { source, target, kind })
}

fn match_ends(first: &Name, second: &Name) -> Option<(EndsKind, usize)> {
    if let Some(rank) = first.keyword().and_then(|word| rank(SOURCES, word))
        && second.is_target()
    {
        return Some((EndsKind::Plain, rank));
    }
    let words = || first.0.iter().zip(&second.0);
    let mut differing = words().filter(|(a, b)| a != b);
    let (a, b) = differing.next().filter(|_| first.0.len() == second.0.len())?;
    let shared = Name(words().filter(|(a, b)| a == b).map(|(word, _)| word.clone()).collect());
    if differing.next().is_some() || shared.mentions(DETAILS) || shared.mentions("time date year") {
        return None;
    }
    let kind = match (a.as_str(), b.as_str()) {
        ("1", "2") | ("a", "b") if shared.mentions(THINGS) || shared.mentions("v") => {
            EndsKind::Usual
        }
        ("1", "2") | ("a", "b") if !shared.0.is_empty() => EndsKind::Numbered,
        ("u", "v") | ("i", "j") => EndsKind::Usual,
        _ if has(SOURCES, a) && has(TARGETS, b) => EndsKind::Usual,
        _ => return None,
    };
    Some((kind, first.0.len()))
}
