package extract

import (
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// loadPDFium compiles PDFium, Chromium's PDF library, from WebAssembly. That takes seconds,
// so the machine code is kept in the user's cache folder, if there is one to write to.
var loadPDFium = sync.OnceValues(func() (pdfium.Pool, error) {
	const pageBytes = 64 << 10
	plain := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxMemory / 4 / pageBytes).WithDebugInfoEnabled(false)
	load := func(config wazero.RuntimeConfig) (pdfium.Pool, error) {
		// The empty FSConfig keeps every folder from it. By default it would get them all.
		return webassembly.Init(webassembly.Config{MaxTotal: maxDepth + 1, RuntimeConfig: config, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard})
	}
	if folder, err := os.UserCacheDir(); err == nil {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(folder, "sluice")); err == nil {
			if pool, err := load(plain.WithCompilationCache(cache)); err == nil {
				return pool, nil
			}
		}
	}
	return load(plain)
})
