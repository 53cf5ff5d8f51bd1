//! Runs whole lookups against a random table, with a clock on the server's step alone.

use std::io::Cursor;
use std::time::Instant;

use rand::{rngs::SmallRng, Rng, RngCore, SeedableRng};
use spiral_rs::client::Client;
use spiral_rs::params::Params;
use spiral_rs::server::{load_db_from_seek, process_query};

#[derive(Default)]
pub struct Measurement {
    /// The median over the runs.
    pub server_ms: f64,
    pub key_bytes: usize,
    pub query_bytes: usize,
    pub response_bytes: usize,
    /// The prepared table.
    pub memory_bytes: usize,
    /// Whether every reply decodes to the item that was asked for.
    pub correct: bool,
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    (samples[(samples.len() - 1) / 2] + samples[samples.len() / 2]) / 2.0
}

/// One untimed lookup warms the allocator and the caches; `runs` timed ones follow.
pub fn measure(params: &Params, runs: usize) -> Measurement {
    let mut rng = SmallRng::from_entropy();
    let mut data = vec![0u8; params.num_items() * params.db_item_size];
    rng.fill_bytes(&mut data);
    let table = load_db_from_seek(params, &mut Cursor::new(&data));

    let mut client = Client::init(params);
    let keys = client.generate_keys();
    let mut result = Measurement {
        key_bytes: keys.serialize().len(),
        memory_bytes: size_of_val(table.as_slice()),
        correct: true,
        ..Measurement::default()
    };

    let mut times = Vec::new();
    for _ in 0..=runs {
        let index = rng.gen_range(0..params.num_items());
        let query = client.generate_query(index);
        let start = Instant::now();
        let response = process_query(params, &keys, &query, table.as_slice());
        times.push(start.elapsed().as_secs_f64() * 1000.0);

        let item = &data[index * params.db_item_size..][..params.db_item_size];
        result.correct &= client.decode_response(&response).starts_with(item);
        result.query_bytes = query.serialize().len();
        result.response_bytes = response.len();
    }
    result.server_ms = median(times.split_off(1));
    result
}
