package hook

import (
	"context"
	"time"

	"grapnel/internal/secret"
)

type maskState struct {
	masker *secret.Masker // made when first needed
}

func (h *handler) secrets() *secret.Masker {
	if h.masking.masker == nil {
		files := secret.Files{Workspace: h.ws, Config: &h.config.Guard}
		h.masking.masker = secret.NewMasker(files, h.Call.Subject()+" "+string(h.Result.Output))
	}
	return h.masking.masker
}

func (h *handler) prepareMasking(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	secret.Survey(ctx, h.ws)
}

func (h *handler) maskOutput(context.Context) {
	if h.Result.Original == nil {
		h.answer.Output = h.secrets().MaskJSON(h.Result.Output)
	}
}
