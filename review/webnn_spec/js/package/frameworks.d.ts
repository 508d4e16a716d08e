/** Sets Node up for onnxruntime-web's WebNN provider. Also set its `env.wasm.numThreads` to 1. */
export function prepareForOnnxRuntime(): void;

/**
 * Imports Transformers.js so that it has the `webnn-*` devices. Pass `import.meta`, from which it is found.
 * `Module` is `typeof import("@huggingface/transformers")`.
 */
export function importTransformers<Module = any>(importer: ImportMeta): Promise<Module>;

/**
 * Imports LiteRT.js and loads its wasm, so that `accelerator: "webnn"` works. Pass `import.meta`, from which it is
 * found. `Module` is `typeof import("@litertjs/core")`. Node 24 needs `--experimental-wasm-jspi`.
 */
export function importLiteRt<Module = any>(importer: ImportMeta): Promise<Module>;
