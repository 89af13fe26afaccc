package cli

import (
	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

type helpCmd struct {
	Command []string `arg:"" optional:"" help:"A command, such as undo or lesson add."`
}

func (c *helpCmd) Run(parsed *kong.Context) error {
	_, err := parsed.Parse(append(c.Command, "--help"))
	return err
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (completionCmd) Help() string {
	return `Add one line to your shell's start-up file:

  ~/.bashrc                    eval "$(grapnel completion bash)"
  ~/.zshrc, after compinit     eval "$(grapnel completion zsh)"
  ~/.config/fish/config.fish   grapnel completion fish | source`
}

// Run prints a script that calls grapnel by name. The library's own would name this version's folder, which an
// update removes. Where grapnel offers nothing, the shell completes file names.
func (c *completionCmd) Run(a *app) error {
	const bash = "complete -o default -C grapnel grapnel"
	switch c.Shell {
	case "bash":
		a.say(bash)
	case "zsh":
		a.say("autoload -U +X bashcompinit && bashcompinit\n" + bash)
	case "fish":
		a.say("complete -c grapnel -n __fish_use_subcommand -f")
		a.say(`complete -c grapnel -a '(COMP_LINE=(commandline -cp) grapnel)'`)
	}
	return nil
}

// completeLine prints the words that may continue the line in COMP_LINE.
func completeLine(parser *kong.Kong) error {
	commands, err := kongplete.Command(parser)
	if err != nil {
		return err
	}
	help := complete.Command{Sub: complete.Commands{}}
	for name := range commands.Sub {
		help.Sub[name] = complete.Command{}
	}
	commands.Sub["help"] = help
	complete.New(parser.Model.Name, commands).Complete()
	return nil
}
