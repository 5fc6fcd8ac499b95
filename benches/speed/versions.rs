//! Two versions of a large form, against comparing one of them with itself.

use crate::corpus::{shared, who};
use crate::timing::{command, once};

pub fn run() {
    let olds = [shared("corpus/xforms/who-va-2016-v152.xml"), who()];
    let [versions, itself] = olds.map(|old| once(command(&shared(""), "diff", &old).arg(who())));
    println!("WHO 2016 against 2022: {versions:.2} s; 2022 against itself: {itself:.3} s");
}
