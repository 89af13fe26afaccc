package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"grapnel/internal/config"
	"grapnel/internal/sandbox"
)

func TestWebhookThatRedirectsHasFailed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/gone" {
			http.Redirect(w, r, "/", http.StatusFound)
		}
	}))
	defer server.Close()
	if err := post(t.Context(), server.URL, "hi"); err != nil {
		t.Error(err)
	}
	if err := post(t.Context(), server.URL+"/gone", "hi"); err == nil || !strings.Contains(err.Error(), "302") {
		t.Errorf("got %v", err)
	}
}

func TestAKeyIsPostedOnce(t *testing.T) {
	var posts atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { posts.Add(1) }))
	defer server.Close()
	a := &app{ctx: t.Context(), ws: sandbox.New(t).Workspace(), config: config.Default()}
	a.config.Notify.Webhook = server.URL
	for _, key := range []string{"turn 1", "turn 1", "turn 2"} {
		if err := (&notifyCmd{Message: "Stopped.", Webhook: true, Session: "s", Once: key}).Run(a); err != nil {
			t.Fatal(err)
		}
	}
	if posts.Load() != 2 {
		t.Errorf("got %d posts", posts.Load())
	}
}
