package rig

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// Heap is the bytes of JavaScript objects and array buffers that the page and its newest worker hold after a collection.
func (b *Browser) Heap() (bytes int) {
	b.t.Helper()
	for _, isolate := range []*chromedp.Target{chromedp.FromContext(b.Ctx).Target, b.worker.Load()} {
		usage := Run(b, func(ctx context.Context, _ *chromedp.Target) (runtime.GetHeapUsageResult, error) {
			if _, err := cdp.Call(ctx, isolate, heapprofiler.CollectGarbage, cdp.Empty{}); err != nil {
				return runtime.GetHeapUsageResult{}, err
			}
			return cdp.Call(ctx, isolate, runtime.GetHeapUsage, cdp.Empty{})
		})
		bytes += int(usage.UsedSize + usage.BackingStorageSize)
	}
	return bytes
}

func (b *Browser) noteWorker(_ context.Context, child *chromedp.Target, info *target.Info) error {
	if info.Type == "worker" {
		b.worker.Store(child)
	}
	return nil
}
