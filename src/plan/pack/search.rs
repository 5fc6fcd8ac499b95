//! Grants as many wishes as fit together, earlier ones first.
//!
//! This is clause learning with a fixed order of decisions, which no SAT library offers: each wish
//! that is still possible is simply assumed, so one search fills a whole interview. Every variable
//! is a demand that leads only to other demands, so whatever is left open can be false.

use std::ops::Not;

use crate::sample::Dice;

/// After so many clauses have been learnt, only the short ones are kept.
const MOST_LEARNT: usize = 500;
const SHORT: usize = 4;
/// Rather than undo more decisions than this, a search undoes just the last.
const FAR: usize = 100;
/// After this many conflicts, and one for each wish, a search goes on with fewer wishes.
const MOST_CONFLICTS: usize = 1_500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal(u32);

impl Literal {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    fn variable(self) -> usize {
        (self.0 >> 1) as usize
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Its alternatives, each of which is some literals that hold together.
pub type Wish = Vec<Vec<Literal>>;

#[derive(Clone, Copy, Debug)]
enum Reason {
    Decided,
    Clause(u32),
    /// A literal that holds, and rules out its rivals.
    Rival(Literal),
}

#[derive(Clone, Debug)]
struct Variable {
    level: u32,
    reason: Reason,
    /// The groups in which at most one holds.
    groups: Vec<u32>,
    /// If it holds, one of these must.
    options: Vec<Literal>,
    is_seen: bool,
    /// Its reason was complete at an earlier level than its own.
    is_late: bool,
}

/// Its first two literals are watched.
#[derive(Clone, Debug)]
struct Clause {
    literals: Vec<Literal>,
    /// Where the last replacement for a watch was found. The next look starts there.
    resume: usize,
    is_learnt: bool,
}

#[derive(Clone, Copy, Debug)]
struct Watch {
    clause: u32,
    /// Another of its literals. While that holds, the clause need not be looked at.
    excuse: Literal,
}

/// How far the search has come: along the trail, the wishes, and the demands that need a choice.
#[derive(Clone, Copy, Debug, Default)]
struct Progress {
    propagated: usize,
    wish: usize,
    chosen: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Search {
    variables: Vec<Variable>,
    /// By literal.
    holds: Vec<bool>,
    watches: Vec<Vec<Watch>>,
    clauses: Vec<Clause>,
    groups: Vec<Vec<Literal>>,
    trail: Vec<Literal>,
    /// As it stood before each decision.
    levels: Vec<Progress>,
    progress: Progress,
    /// Learnt to hold always, while it was too costly to start again.
    certainties: Vec<Literal>,
    /// Clauses since the last were forgotten.
    learnt: usize,
    is_hopeless: bool,
    /// The literals that have been assigned so far, as a measure of work.
    pub effort: u64,
}

impl Search {
    pub fn new() -> Self {
        let mut search = Self::default();
        let truth = search.variable();
        search.assign(truth, Reason::Decided);
        search
    }

    pub fn variable(&mut self) -> Literal {
        let (groups, options) = (Vec::new(), Vec::new());
        self.variables.push(Variable {
            level: 0,
            reason: Reason::Decided,
            groups,
            options,
            is_seen: false,
            is_late: false,
        });
        self.holds.extend([false, false]);
        self.watches.extend([Vec::new(), Vec::new()]);
        Literal(self.holds.len() as u32 - 2)
    }

    pub fn holds(&self, literal: Literal) -> bool {
        self.holds[literal.0 as usize]
    }

    /// Whether it holds whatever is wished.
    pub fn is_certain(&self, literal: Literal) -> bool {
        self.holds(literal) && self.variables[literal.variable()].level == 0
    }

    pub fn implies(&mut self, demand: Literal, consequence: Literal) {
        self.add(vec![!demand, consequence]);
    }

    /// A variable has one such list at most.
    pub fn implies_any(&mut self, demand: Literal, options: Vec<Literal>) {
        self.add(options.iter().copied().chain([!demand]).collect());
        self.variables[demand.variable()].options = options;
    }

    /// A new group, in which at most one holds.
    pub fn group(&mut self) -> u32 {
        self.groups.push(Vec::new());
        self.groups.len() as u32 - 1
    }

    /// The variable must be new.
    pub fn join(&mut self, group: u32, member: Literal) {
        self.backtrack(0);
        if self.groups[group as usize].iter().any(|&rival| self.holds(rival)) {
            self.add(vec![!member]);
        }
        self.groups[group as usize].push(member);
        self.variables[member.variable()].groups.push(group);
    }

    pub fn add(&mut self, mut clause: Vec<Literal>) {
        self.backtrack(0);
        clause.sort_unstable();
        clause.dedup();
        clause.retain(|&literal| !self.holds(!literal));
        match clause[..] {
            _ if clause.iter().any(|&literal| self.holds(literal)) => {}
            [] => self.is_hopeless = true,
            [only] => self.assign(only, Reason::Decided),
            _ => _ = self.watch(clause, false),
        }
    }

    fn watch(&mut self, clause: Vec<Literal>, is_learnt: bool) -> u32 {
        self.learnt += usize::from(is_learnt);
        let id = self.clauses.len() as u32;
        for (watched, excuse) in [(clause[0], clause[1]), (clause[1], clause[0])] {
            self.watches[watched.0 as usize].push(Watch { clause: id, excuse });
        }
        self.clauses.push(Clause { literals: clause, resume: 2, is_learnt });
        id
    }

    fn assign(&mut self, literal: Literal, reason: Reason) {
        self.holds[literal.0 as usize] = true;
        let variable = &mut self.variables[literal.variable()];
        (variable.level, variable.reason, variable.is_late) =
            (self.levels.len() as u32, reason, false);
        self.trail.push(literal);
        self.effort += 1;
    }

    fn backtrack(&mut self, level: usize) {
        if let Some(&progress) = self.levels.get(level) {
            self.trail
                .drain(progress.propagated..)
                .for_each(|literal| self.holds[literal.0 as usize] = false);
            self.levels.truncate(level);
            self.progress = progress;
        }
    }

    pub fn grants(&self, wish: &Wish) -> bool {
        wish.iter().any(|way| way.iter().all(|&literal| self.holds(literal)))
    }

    /// Gives false if not even the demands that always hold can be met.
    pub fn solve(&mut self, mut wishes: &[&Wish], dice: &mut Dice) -> bool {
        self.backtrack(0);
        if self.learnt > MOST_LEARNT {
            self.forget();
        }
        for certainty in std::mem::take(&mut self.certainties) {
            self.add(vec![certainty]);
        }
        (self.progress.wish, self.progress.chosen) = (0, 0);
        let (mut conflicts, most_conflicts) = (0, MOST_CONFLICTS + wishes.len());
        while !self.is_hopeless {
            if let Some(conflict) = self.propagate() {
                self.learn(conflict);
                conflicts += 1;
                if conflicts % most_conflicts == 0 {
                    if wishes.is_empty() {
                        return false;
                    }
                    self.backtrack(0);
                    wishes = &wishes[..wishes.len() / 2];
                }
                continue;
            }
            let Some(decision) = self.next_wish(wishes).or_else(|| self.next_choice(dice)) else {
                return true;
            };
            self.levels.push(self.progress);
            self.assign(decision, Reason::Decided);
        }
        false
    }

    /// Long learnt clauses are about wishes that have been granted since, and slow every search.
    fn forget(&mut self) {
        let is_stale = |clause: &Clause| clause.is_learnt && clause.literals.len() > SHORT;
        for watches in &mut self.watches {
            watches.retain(|watch| !is_stale(&self.clauses[watch.clause as usize]));
        }
        self.clauses
            .iter_mut()
            .filter(|clause| is_stale(clause))
            .for_each(|clause| clause.literals = Vec::new());
        self.learnt = 0;
    }

    fn next_wish(&mut self, wishes: &[&Wish]) -> Option<Literal> {
        while let Some(wish) = wishes.get(self.progress.wish) {
            let way = wish.iter().find(|way| way.iter().all(|&literal| !self.holds(!literal)));
            let missing = way.and_then(|way| way.iter().rfind(|&&literal| !self.holds(literal)));
            if let Some(&missing) = missing.filter(|_| !self.grants(wish)) {
                return Some(missing);
            }
            self.progress.wish += 1;
        }
        None
    }

    fn next_choice(&mut self, dice: &mut Dice) -> Option<Literal> {
        while let Some(&demand) = self.trail.get(self.progress.chosen) {
            let options = &self.variables[demand.variable()].options;
            if demand.0 & 1 == 0
                && !options.is_empty()
                && !options.iter().any(|&one| self.holds(one))
            {
                let (before, after) = options.split_at(dice.below(options.len()));
                return after.iter().chain(before).copied().find(|&one| !self.holds(!one));
            }
            self.progress.chosen += 1;
        }
        None
    }

    /// Gives a clause that has become false, if one does.
    fn propagate(&mut self) -> Option<Vec<Literal>> {
        while let Some(&literal) = self.trail.get(self.progress.propagated) {
            self.progress.propagated += 1;
            let groups = if literal.0 & 1 == 0 {
                self.variables[literal.variable()].groups.len()
            } else {
                0
            };
            for nth in 0..groups {
                let group = self.variables[literal.variable()].groups[nth] as usize;
                for member in 0..self.groups[group].len() {
                    match self.groups[group][member] {
                        rival if rival == literal || self.holds(!rival) => {}
                        rival if self.holds(rival) => return Some(vec![!literal, !rival]),
                        rival => self.assign(!rival, Reason::Rival(literal)),
                    }
                }
            }
            if let Some(conflict) = self.visit(!literal) {
                return Some(conflict);
            }
        }
        None
    }

    /// Finds another watch for each clause that watches a literal which has become false.
    fn visit(&mut self, failed: Literal) -> Option<Vec<Literal>> {
        let (mut watching, mut conflict) =
            (std::mem::take(&mut self.watches[failed.0 as usize]), None);
        watching.retain_mut(|watch| {
            if conflict.is_some() || self.holds(watch.excuse) {
                return true;
            }
            let (id, holds) = (watch.clause, &self.holds);
            let Clause { literals: clause, resume, .. } = &mut self.clauses[id as usize];
            if clause[0] == failed {
                clause.swap(0, 1);
            }
            let other = clause[0];
            watch.excuse = other;
            if holds[other.0 as usize] {
                return true;
            }
            let mut others = (*resume..clause.len()).chain(2..*resume);
            if let Some(open) = others.find(|&n| !holds[(!clause[n]).0 as usize]) {
                clause.swap(1, open);
                *resume = open;
                self.watches[clause[1].0 as usize].push(*watch);
                return false;
            }
            match holds[(!other).0 as usize] {
                true => conflict = Some(clause.clone()),
                false => self.assign(other, Reason::Clause(id)),
            }
            true
        });
        self.watches[failed.0 as usize] = watching;
        conflict
    }

    /// Learns the clause at the first point through which all of a conflict passes, and goes back.
    fn learn(&mut self, mut causes: Vec<Literal>) {
        let level = self.levels.len() as u32;
        self.is_hopeless = level == 0;
        if self.is_hopeless {
            return;
        }
        let (mut learnt, mut open, mut place) = (Vec::new(), 0, self.trail.len());
        loop {
            for cause in causes {
                let variable = &mut self.variables[cause.variable()];
                if variable.level > 0 && !std::mem::replace(&mut variable.is_seen, true) {
                    if variable.level == level { open += 1 } else { learnt.push(cause) }
                }
            }
            let is_seen = |literal: &Literal| self.variables[literal.variable()].is_seen;
            place = self.trail[..place].iter().rposition(is_seen).unwrap_or(0);
            let last = self.trail[place];
            self.variables[last.variable()].is_seen = false;
            open -= 1;
            causes = match self.variables[last.variable()].reason {
                Reason::Clause(id) if open > 0 => self.clauses[id as usize]
                    .literals
                    .iter()
                    .copied()
                    .filter(|&l| l != last)
                    .collect(),
                Reason::Rival(rival) if open > 0 => vec![!rival],
                _ => return self.assert(!last, learnt),
            };
        }
    }

    fn assert(&mut self, literal: Literal, mut unless: Vec<Literal>) {
        unless.iter().for_each(|other| self.variables[other.variable()].is_seen = false);
        unless.sort_by_key(|other| std::cmp::Reverse(self.variables[other.variable()].level));
        let due = unless.first().map_or(0, |other| self.variables[other.variable()].level as usize);
        let is_late = due + FAR < self.levels.len() && !self.variables[literal.variable()].is_late;
        self.backtrack(if is_late { self.levels.len() - 1 } else { due });
        if is_late && unless.is_empty() {
            self.certainties.push(literal);
            unless.push(Literal::FALSE);
        }
        unless.insert(0, literal);
        let reason = if unless.len() > 1 {
            Reason::Clause(self.watch(unless, true))
        } else {
            Reason::Decided
        };
        self.assign(literal, reason);
        self.variables[literal.variable()].is_late = is_late;
    }
}
