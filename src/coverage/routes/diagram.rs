//! Binary decision diagrams, with a budget of steps so that a hopeless count ends the same way on
//! every machine.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// More would not stay in the processor's cache.
const MOST_REMEMBERED: usize = 1 << 16;

/// A set of assignments. A variable is known by its level, and level 0 is tested first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Set(u32);

impl Set {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(1);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub level: u32,
    /// Where the variable is false, and true.
    pub sides: [Set; 2],
}

pub struct Diagrams {
    tests: Vec<Test>,
    /// By set: the last level that it tests.
    deepest: Vec<u32>,
    /// Each set, near the place that its test hashes to. [`Set::NONE`] marks a free place.
    unique: Vec<Set>,
    /// Recent results of [`Diagrams::choose`], each after its arguments. A new one displaces an old.
    chosen: Vec<[Set; 4]>,
    /// Once this is 0, results mean nothing.
    pub budget: usize,
}

/// A place in a table whose length is a power of two.
fn place([a, b, c]: [u32; 3], length: usize) -> usize {
    let hash = FxBuildHasher.hash_one((u64::from(a) << 32 | u64::from(b), c));
    hash as usize & (length - 1)
}

impl Diagrams {
    pub fn new(budget: usize) -> Self {
        let ends = [Set::NONE, Set::ALL].map(|end| Test { level: u32::MAX, sides: [end; 2] });
        let (unique, chosen) = (vec![Set::NONE; 1 << 10], vec![[Set::NONE; 4]; 1 << 10]);
        Self { tests: ends.to_vec(), deepest: vec![0; 2], unique, chosen, budget }
    }

    pub fn test(&self, set: Set) -> Test {
        self.tests[set.0 as usize]
    }

    pub fn deepest(&self, set: Set) -> u32 {
        self.deepest[set.0 as usize]
    }

    pub fn is_sound(&self) -> bool {
        self.budget > 0
    }

    pub fn spend(&mut self, steps: usize) -> bool {
        self.budget = self.budget.saturating_sub(steps);
        self.is_sound()
    }

    pub fn split(&mut self, level: u32, sides: [Set; 2]) -> Set {
        if sides[0] == sides[1] {
            return sides[0];
        }
        let test = Test { level, sides };
        let mut at = self.place_of(test);
        if self.unique[at] == Set::NONE {
            if 2 * self.tests.len() > self.unique.len() {
                self.grow();
                at = self.place_of(test);
            }
            self.unique[at] = Set(self.tests.len() as u32);
            self.tests.push(test);
            self.deepest.push(level.max(self.deepest(sides[0])).max(self.deepest(sides[1])));
        }
        self.unique[at]
    }

    /// Where a test is in the table, or would go.
    fn place_of(&self, test: Test) -> usize {
        let mut at = place([test.level, test.sides[0].0, test.sides[1].0], self.unique.len());
        while self.unique[at] != Set::NONE && self.test(self.unique[at]) != test {
            at = (at + 1) & (self.unique.len() - 1);
        }
        at
    }

    fn grow(&mut self) {
        self.unique = vec![Set::NONE; 4 * self.unique.len()];
        self.chosen = vec![[Set::NONE; 4]; (self.unique.len() / 2).min(MOST_REMEMBERED)];
        for set in 2..self.tests.len() {
            let at = self.place_of(self.tests[set]);
            self.unique[at] = Set(set as u32);
        }
    }

    pub fn choose(&mut self, test: Set, then: Set, otherwise: Set) -> Set {
        let key = [test, then, otherwise];
        match key {
            [Set::ALL, ..] => return then,
            [Set::NONE, ..] => return otherwise,
            [_, Set::ALL, Set::NONE] => return test,
            _ if then == otherwise => return then,
            _ if then == test => return self.choose(test, Set::ALL, otherwise),
            _ if otherwise == test => return self.choose(test, then, Set::NONE),
            _ if !self.spend(1) => return Set::NONE,
            _ => {}
        }
        let hashed = [test.0, then.0, otherwise.0];
        let [a, b, c, known] = self.chosen[place(hashed, self.chosen.len())];
        if [a, b, c] == key {
            return known;
        }
        let (a, b, c) = (self.test(test), self.test(then), self.test(otherwise));
        let level = a.level.min(b.level).min(c.level);
        let parted = |set: Set, own: Test| if own.level == level { own.sides } else { [set; 2] };
        let (a, b, c) = (parted(test, a), parted(then, b), parted(otherwise, c));
        let sides = [self.choose(a[0], b[0], c[0]), self.choose(a[1], b[1], c[1])];
        let set = self.split(level, sides);
        if self.is_sound() {
            let at = place(hashed, self.chosen.len());
            self.chosen[at] = [test, then, otherwise, set];
        }
        set
    }

    pub fn not(&mut self, set: Set) -> Set {
        self.choose(set, Set::NONE, Set::ALL)
    }

    pub fn and(&mut self, one: Set, other: Set) -> Set {
        self.choose(one, other, Set::NONE)
    }

    pub fn or(&mut self, one: Set, other: Set) -> Set {
        self.choose(one, Set::ALL, other)
    }

    /// Each set without some variables, which may have any values.
    pub fn forget(&mut self, sets: &[Set], is_forgotten: &impl Fn(u32) -> bool) -> Vec<Set> {
        self.forget_up_to(sets, u32::MAX - 1, is_forgotten)
    }

    /// The same for the variables at some levels, which are in order.
    pub fn forget_some(&mut self, sets: &[Set], levels: &[u32]) -> Vec<Set> {
        let Some(&last) = levels.last() else { return sets.to_vec() };
        self.forget_up_to(sets, last, &|level| levels.binary_search(&level).is_ok())
    }

    fn forget_up_to(
        &mut self,
        sets: &[Set],
        last: u32,
        is_forgotten: &impl Fn(u32) -> bool,
    ) -> Vec<Set> {
        let mut done = FxHashMap::default();
        sets.iter().map(|&set| self.forget_within(set, last, is_forgotten, &mut done)).collect()
    }

    fn forget_within(
        &mut self,
        set: Set,
        last: u32,
        is_forgotten: &impl Fn(u32) -> bool,
        done: &mut FxHashMap<Set, Set>,
    ) -> Set {
        let Test { level, sides } = self.test(set);
        if level > last || !self.spend(1) {
            return set;
        }
        if let Some(&known) = done.get(&set) {
            return known;
        }
        let sides = sides.map(|side| self.forget_within(side, last, is_forgotten, done));
        let without = if is_forgotten(level) {
            self.or(sides[0], sides[1])
        } else {
            self.split(level, sides)
        };
        done.insert(set, without);
        without
    }

    /// The sets that some are made of, each after its sides.
    pub fn parts(&self, sets: &[Set]) -> Vec<Set> {
        let (mut seen, mut open) = (FxHashSet::default(), sets.to_vec());
        while let Some(set) = open.pop() {
            if seen.insert(set) {
                open.extend(self.test(set).sides);
            }
        }
        let mut parts: Vec<Set> = seen.into_iter().collect();
        parts.sort_unstable_by_key(|part| part.0);
        parts
    }

    /// The variables that some sets test, in order.
    pub fn levels(&self, sets: &[Set]) -> Vec<u32> {
        let tested = self.parts(sets).into_iter().map(|part| self.test(part).level);
        let mut levels: Vec<u32> = tested.filter(|&level| level != u32::MAX).collect();
        levels.sort_unstable();
        levels.dedup();
        levels
    }
}
