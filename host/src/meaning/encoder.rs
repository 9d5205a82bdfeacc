//! Running the model.

use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use rten::{Model, ModelOptions, OpRegistry, RunOptions, ThreadPool, Value, op_registry};

use super::files::{self, VOCABULARY, WEIGHTS};
use super::vector::{DIMENSIONS, Vector};
use super::word_pieces::WordPieces;
use crate::model::error::{Error, Result};

pub struct Encoder {
    model: Model,
    pieces: WordPieces,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// Preparing the weights would take longer than the work.
    Query,
    Bulk,
}

thread_local! {
    /// Texts are shared out among the cores, which is quicker than sharing out each text's work.
    static ONE_THREAD: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
}

impl Encoder {
    /// `None` if no model is installed. A damaged one is an error.
    pub fn load(home: &Path, purpose: Use) -> Result<Option<Self>> {
        let Some(folder) = files::checked(home)? else { return Ok(None) };
        let mut vocabulary = String::new();
        let read = folder.read(VOCABULARY.name.as_ref());
        read.and_then(|mut file| file.read_to_string(&mut vocabulary))
            .map_err(|cause| Error::io("read", &folder.path, &cause))?;
        let mut options = ModelOptions::with_ops(operators());
        options.enable_optimization(purpose == Use::Bulk).prepack_weights(purpose == Use::Bulk);
        #[expect(unsafe_code, reason = "reading the weights would take a third of a search")]
        // SAFETY: The file must not change while it is mapped. It is read-only, in the store's private
        // folder, and efface replaces or removes it only by its name.
        let model = unsafe { options.load_mmap(folder.path.join(WEIGHTS.name)) };
        Ok(Some(Self {
            model: model.map_err(Error::internal)?,
            pieces: WordPieces::new(&vocabulary),
        }))
    }

    /// Whether the word is common enough to be one piece.
    pub fn knows(&self, word: &str) -> bool {
        self.pieces.encode(word).len() <= 3
    }

    /// On plain threads: a worker of a pool that waits for the model's pool takes more work
    /// meanwhile, until its stack is full.
    pub fn encode_all(&self, texts: &[&str], cores: usize) -> Result<Vec<Vector>> {
        let (next, done) =
            (AtomicUsize::new(0), Vec::from_iter(texts.iter().map(|_| OnceLock::new())));
        let work = || {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for at in taken.take_while(|at| *at < texts.len()) {
                done[at].get_or_init(|| self.encode(texts[at]));
            }
        };
        std::thread::scope(|scope| {
            (1..cores).for_each(|_| _ = scope.spawn(work));
            work();
        });
        done.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    pub fn encode(&self, text: &str) -> Result<Vector> {
        let ids = self.pieces.encode(text);
        let count = ids.len();
        let mut inputs = Vec::new();
        for (name, values) in [
            ("input_ids", ids),
            ("attention_mask", vec![1; count]),
            ("token_type_ids", vec![0; count]),
        ] {
            let value = Value::from_shape([1, count], values).map_err(Error::internal)?;
            inputs.push((self.model.node_id(name).map_err(Error::internal)?, value.into()));
        }
        let options = RunOptions::default().with_thread_pool(Some(ONE_THREAD.with(Arc::clone)));
        let layer = self.model.node_id("last_hidden_state").map_err(Error::internal)?;
        let [layer] = self.model.run_n(inputs, [layer], Some(options)).map_err(Error::internal)?;
        let (_, values) = layer.into_shape_vec::<f32, 3>().map_err(Error::internal)?;
        Ok(Vector::mean(values.chunks(DIMENSIONS)))
    }
}

/// Only those that this model has, which keeps the others out of the program.
fn operators() -> OpRegistry {
    op_registry!(
        Add,
        Cast,
        Concat,
        DequantizeLinear,
        Div,
        DynamicQuantizeLinear,
        Erf,
        Gather,
        MatMul,
        MatMulInteger,
        Mul,
        Pow,
        ReduceMean,
        Reshape,
        Shape,
        Slice,
        Softmax,
        Sqrt,
        Sub,
        Transpose,
        Unsqueeze
    )
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
