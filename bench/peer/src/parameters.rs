//! The peer's parameters for each shape of the benchmark.

use serde_json::{json, Value};
use spiral_rs::noise_estimate::NoiseEstimator;
use spiral_rs::params::Params;
use spiral_rs::util::params_from_json_obj;

/// The bound on a lookup's failure probability that Blindfetch also keeps to.
const MAX_LOG2_FAILURE: f64 = -40.0;

const FIELDS: [&str; 10] = [
    "n",
    "nu_1",
    "nu_2",
    "p",
    "q2_bits",
    "t_gsw",
    "t_conv",
    "t_exp_left",
    "t_exp_right",
    "instances",
];

/// The fastest sets found that keep a one-ciphertext query and a reply of at most 24 KiB (small
/// rows) or 100 KB (large rows). Their short gadgets beat the crate's own `CFG_20_256`.
pub fn tuned(rows: usize, bytes: usize) -> Result<Value, String> {
    match (rows, bytes) {
        (1_048_576, 256) => Ok(json!({
            "n": 2, "nu_1": 9, "nu_2": 6, "p": 256, "q2_bits": 22, "instances": 1,
            "t_gsw": 4, "t_conv": 7, "t_exp_left": 4, "t_exp_right": 8,
        })),
        (16_384, 30_000) => Ok(json!({
            "n": 1, "nu_1": 9, "nu_2": 5, "p": 4096, "q2_bits": 25, "instances": 10,
            "t_gsw": 4, "t_conv": 7, "t_exp_left": 12, "t_exp_right": 19,
        })),
        // The set above, with more instances or more folds.
        (16_384, 100_000) => Ok(json!({
            "n": 1, "nu_1": 9, "nu_2": 5, "p": 4096, "q2_bits": 25, "instances": 33,
            "t_gsw": 4, "t_conv": 7, "t_exp_left": 12, "t_exp_right": 19,
        })),
        (65_536, 30_000) => Ok(json!({
            "n": 1, "nu_1": 9, "nu_2": 7, "p": 4096, "q2_bits": 25, "instances": 10,
            "t_gsw": 4, "t_conv": 7, "t_exp_left": 12, "t_exp_right": 28,
        })),
        _ => Err(format!(
            "no tuned parameters for {rows} rows of {bytes} bytes; pass PARAMETERS_JSON"
        )),
    }
}

/// Accepts a set that holds the table, whole rows to an item, and that the crate's own noise
/// model finds reliable.
pub fn validate(spec: &Value, rows: usize, bytes: usize) -> Result<Params, String> {
    if let Some(field) = FIELDS.iter().find(|field| !spec[field].is_u64()) {
        return Err(format!("the parameters need a whole number \"{field}\""));
    }
    let params = params_from_json_obj(spec);
    let capacity = params.num_items() * (params.db_item_size / bytes);
    if capacity < rows {
        return Err(format!("the parameters hold {capacity} rows, not {rows}"));
    }
    let log2_failure = params.estimate_log2_err_prob();
    if log2_failure > MAX_LOG2_FAILURE {
        return Err(format!(
            "a lookup fails with probability 2^{log2_failure:.1}, above 2^{MAX_LOG2_FAILURE}"
        ));
    }
    Ok(params)
}
