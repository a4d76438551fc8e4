//! How a model does on windows that it did not learn from.

use std::fmt;

use super::dataset::Example;
use crate::radio::Class;
use crate::spectrum::Model;

/// Counts of windows, by what they held and then by what they were called.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Confusion([[u32; Class::ALL.len()]; Class::ALL.len()]);

impl Confusion {
    /// The share of all windows that were called rightly.
    pub fn accuracy(&self) -> f32 {
        let right: u32 = self
            .0
            .iter()
            .enumerate()
            .map(|(class, row)| row[class])
            .sum();
        right as f32 / self.0.as_flattened().iter().sum::<u32>().max(1) as f32
    }
}

/// A table with a row for each true class.
impl fmt::Display for Confusion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:>10}", "called")?;
        for class in Class::ALL {
            write!(f, "{class:>9}")?;
        }
        writeln!(f, "{:>9}", "recall")?;
        for (class, row) in Class::ALL.into_iter().zip(self.0) {
            write!(f, "{class:<10}")?;
            for count in row {
                write!(f, "{count:>9}")?;
            }
            let recall = row[class as usize] as f32 / row.iter().sum::<u32>().max(1) as f32;
            writeln!(f, "{:>8.1}%", 100.0 * recall)?;
        }
        Ok(())
    }
}

/// The results on held-out synthetic windows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// On channels without a cell of ours.
    pub elsewhere: Confusion,
    /// On the serving channel, where the class is that of everything but our cell.
    pub serving: Confusion,
}

impl Report {
    pub(super) fn new(model: &Model, examples: &[Example]) -> Self {
        let mut report = Self::default();
        for example in examples {
            let Confusion(counts) = match example.serving {
                true => &mut report.serving,
                false => &mut report.elsewhere,
            };
            counts[example.class as usize][model.judge(&example.features).class as usize] += 1;
        }
        report
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "Held-out synthetic windows, down to the limit of what can be heard."
        )?;
        for (title, confusion) in [("Without", &self.elsewhere), ("Under", &self.serving)] {
            let accuracy = 100.0 * confusion.accuracy();
            write!(
                f,
                "\n{title} our own cell: {accuracy:.1}% right\n{confusion}"
            )?;
        }
        Ok(())
    }
}
