//! From logits to probabilities, and how wrong those are.

use ndarray::{Array2, NdFloat};

/// Turns each row of logits into probabilities.
pub fn softmax<F: NdFloat>(mut logits: Array2<F>) -> Array2<F> {
    for mut row in logits.rows_mut() {
        let top = row.fold(F::neg_infinity(), |top, &logit| top.max(logit));
        row.mapv_inplace(|logit| (logit - top).exp());
        row /= row.sum();
    }
    logits
}

/// A batch's mean softmax cross-entropy in nats, and its gradient by the logits.
///
/// Each label is the column of its row's true class.
pub fn cross_entropy<F: NdFloat>(logits: Array2<F>, labels: &[usize]) -> (F, Array2<F>) {
    let mut gradient = softmax(logits);
    let (mut loss, mut count) = (F::zero(), F::zero());
    for (mut row, &label) in gradient.rows_mut().into_iter().zip(labels) {
        loss -= row[label].max(F::min_positive_value()).ln();
        row[label] -= F::one();
        count += F::one();
    }
    (loss / count, gradient / count)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn huge_logits_do_not_overflow() {
        let probabilities = softmax(array![[1e30f32, 1e30, -1e30]]);
        assert_eq!(probabilities, array![[0.5, 0.5, 0.0]]);
    }

    #[test]
    fn an_even_guess_costs_the_log_of_the_class_count() {
        let (loss, _) = cross_entropy(Array2::<f64>::zeros((2, 4)), &[0, 3]);
        assert!((loss - 4f64.ln()).abs() < 1e-12);
    }
}
