//! Figures that are exact, or estimated with an interval.

/// The normal deviate of a 95% interval.
const Z: f64 = 1.96;

/// A chance or a mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    /// Exact, unless there is an interval.
    pub value: f64,
    /// With 95% confidence, if it is simulated.
    pub interval: Option<[f64; 2]>,
}

impl Figure {
    pub(crate) fn exact(value: f64) -> Self {
        Self { value, interval: None }
    }

    pub(crate) fn mean(value: f64, variance: f64, count: f64) -> Self {
        let margin = Z * (variance.max(0.0) / count).sqrt();
        Self { value, interval: Some([value - margin, value + margin]) }
    }

    /// Wilson's interval, which is right for shares near 0 and 1 too.
    pub(crate) fn share(part: f64, count: f64) -> Self {
        let middle = (part + Z * Z / 2.0) / (count + Z * Z);
        let margin = Z * (part * (count - part) / count + Z * Z / 4.0).sqrt() / (count + Z * Z);
        let value = part / count;
        Self {
            value,
            interval: Some([
                (middle - margin).clamp(0.0, value),
                (middle + margin).clamp(value, 1.0),
            ]),
        }
    }
}

/// The finished interviews of one outcome, or all.
#[derive(Clone, Debug)]
pub struct Respondents {
    pub outcome: Option<String>,
    pub share: Figure,
    /// The chance of each number of questions, from 0 up.
    pub lengths: Vec<f64>,
    pub mean: Figure,
    pub variance: f64,
    pub seconds: Figure,
    /// By item: the chance to be shown at least once, and how often it is expected to be.
    pub asked: Vec<Figure>,
    pub times: Vec<f64>,
}

impl Respondents {
    /// With the number of interviews, if they are simulated.
    pub(super) fn with_lengths(lengths: Vec<f64>, count: Option<f64>) -> Self {
        let each =
            || lengths.iter().zip(0_u32..).map(|(chance, length)| (chance, f64::from(length)));
        let mean: f64 = each().map(|(chance, length)| chance * length).sum();
        let variance = each().map(|(chance, length)| chance * (length - mean).powi(2)).sum();
        let mean = count.map_or(Figure::exact(mean), |count| Figure::mean(mean, variance, count));
        let (share, seconds) = (Figure::exact(1.0), Figure::exact(0.0));
        Self {
            outcome: None,
            share,
            lengths,
            mean,
            variance,
            seconds,
            asked: Vec::new(),
            times: Vec::new(),
        }
    }

    /// The length that a share of the interviews do not exceed.
    pub fn quantile(&self, share: f64) -> usize {
        let totals = self.lengths.iter().scan(0.0, |total, chance| {
            *total += chance;
            Some(*total)
        });
        totals.take_while(|&total| total < share - 1e-12).count()
    }

    /// By item: its part of all that is shown, when one interview follows another for ever.
    pub fn long_run_shares(&self) -> Vec<f64> {
        let all: f64 = self.times.iter().sum();
        self.times.iter().map(|times| times / all.max(f64::MIN_POSITIVE)).collect()
    }
}
