package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gen2brain/beeep"

	"grapnel/internal/notify"
)

// notifyCmd is here so that the hook need not link a network or desktop library.
type notifyCmd struct {
	Message string `arg:""`
	Desktop bool   `help:"Show it on the desktop."`
	Webhook bool   `help:"Post it to the webhook in your configuration."`
	Once    string `help:"Post it only if nothing was posted under this key in the session."`
	Session string `help:"The session's id."`
}

func (c *notifyCmd) Run(a *app) error {
	ctx, cancel := context.WithTimeout(a.ctx, 5*time.Second)
	defer cancel()
	shown := make(chan error, 1)
	if c.Desktop {
		beeep.AppName = "Grapnel"
		go func() { shown <- beeep.Notify(notify.Title, c.Message, "") }()
	} else {
		shown <- nil
	}
	var err error
	isRepeat := c.Once != "" && !a.ws.State.Session(c.Session).First(c.Once)
	if c.Webhook && !isRepeat {
		err = post(ctx, a.config.Notify.Webhook, c.Message)
	}
	select {
	case desktopErr := <-shown:
		return errors.Join(err, desktopErr)
	case <-ctx.Done():
		return errors.Join(err, ctx.Err())
	}
}

func post(ctx context.Context, webhook, message string) error {
	if webhook == "" {
		return errors.New("no webhook is set under [notify] in your own configuration")
	}
	// Slack reads these three as markup, such as <!channel>.
	escaped := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(message)
	body, err := json.Marshal(map[string]string{"text": escaped})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, webhook, bytes.NewReader(body))
	if err != nil {
		return errors.New("the webhook is not a valid URL")
	}
	request.Header.Set("Content-Type", "application/json")
	// Slack redirects a webhook that does not exist to a page that answers 200.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("post to the webhook: %w", failure.Err) // without the address, which is a secret
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the webhook answered %s", response.Status)
	}
	return nil
}
