"""`importLiteRt` on a stand-in that loads as LiteRT.js does. The real one needs Node 24."""

import json

import pytest

from tests.review.js.support import node

pytestmark = pytest.mark.slow

FILES = {
    "package.json": json.dumps({"type": "module", "exports": "./dist/index.js"}),
    "dist/index.js": "export let loaded; export async function loadLiteRt(path, {jspi}) {"
    " importScripts(path); loaded = [jspi, await self.ModuleFactory()]; }",
    "wasm/litert_wasm_jspi_internal.js": "var ModuleFactory = () => require('path').basename(__dirname);",
}


def test_litert_is_loaded_with_jspi_and_finds_the_devices(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    program = f"""
        import "webnn-spec";
        import {{importLiteRt}} from "webnn-spec/frameworks";
        const importer = {{resolve: () => {json.dumps((tmp_path / "dist/index.js").as_uri())}}};
        delete WebAssembly.Suspending;
        const refusal = await importLiteRt(importer).catch((error) => error.message);
        WebAssembly.Suspending = class {{}};
        const {{loaded}} = await importLiteRt(importer);
        console.log(JSON.stringify([refusal, loaded, MLGraph.prototype.devices, typeof importScripts]));"""
    refusal, *rest = json.loads(node("--input-type=module", "-e", program).stdout)
    assert "--experimental-wasm-jspi" in refusal
    assert rest == [[True, "wasm"], ["cpu"], "undefined"]
