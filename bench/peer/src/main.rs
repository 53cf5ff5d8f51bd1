//! Times the server of the `spiral-rs` crate on a random table and prints one line of JSON.

mod measure;
mod parameters;

use std::process::ExitCode;

use serde_json::{json, Value};

const USAGE: &str = "usage: blindfetch-peer ROWS BYTES RUNS [PARAMETERS_JSON]";

fn positive(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(number) if number > 0 => Ok(number),
        _ => Err(format!("\"{text}\" is not a positive integer\n{USAGE}")),
    }
}

fn run(arguments: &[String]) -> Result<Value, String> {
    let (rows, bytes, runs, given) = match arguments {
        [rows, bytes, runs] => (rows, bytes, runs, None),
        [rows, bytes, runs, given] => (rows, bytes, runs, Some(given)),
        _ => return Err(USAGE.into()),
    };
    let (rows, bytes, runs) = (positive(rows)?, positive(bytes)?, positive(runs)?);
    let spec = match given {
        Some(text) => serde_json::from_str(text).map_err(|e| format!("PARAMETERS_JSON: {e}"))?,
        None => parameters::tuned(rows, bytes)?,
    };
    let params = parameters::validate(&spec, rows, bytes)?;
    let result = measure::measure(&params, runs);
    Ok(json!({
        "serverMs": result.server_ms,
        "keyBytes": result.key_bytes,
        "queryBytes": result.query_bytes,
        "responseBytes": result.response_bytes,
        "memoryBytes": result.memory_bytes,
        "correct": result.correct,
        "parameters": spec,
    }))
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments) {
        Ok(report) => {
            println!("{report}");
            ExitCode::SUCCESS
        }
        Err(message) => {
            eprintln!("{message}");
            ExitCode::from(2)
        }
    }
}
