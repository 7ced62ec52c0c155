// A bot that plays a whole game against three house bots, over gRPC.
package main

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "cardtable.example/bot/gen/cardtablev1"
)

func main() {
	server := flag.String("server", "127.0.0.1:50051", "the gRPC address")
	game := flag.String("game", "spades", "spades or stortok")
	flag.Parse()
	log.SetFlags(0)

	// Dial and WithInsecure work in every 1.x release of gRPC; newer ones also have NewClient.
	connection, err := grpc.Dial(*server, grpc.WithInsecure())
	if err != nil {
		log.Fatal(err)
	}
	defer connection.Close()
	if err := play(context.Background(), pb.NewGameServiceClient(connection), *game); err != nil {
		log.Fatal(err)
	}
}

func play(ctx context.Context, client pb.GameServiceClient, game string) error {
	created, err := newGame(ctx, client, game)
	if err != nil {
		return err
	}
	fmt.Println("Game", created.GameId)
	ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+created.Seats[0].Token)

	// A watch starts with the current view, so after a break the bot just opens another.
	return retry(func() error { return follow(ctx, client, created.GameId) })
}

func newGame(ctx context.Context, client pb.GameServiceClient, game string) (*pb.NewGameResponse, error) {
	bot := &pb.SeatRequest{Bot: "heuristic"}
	request := &pb.NewGameRequest{Seats: []*pb.SeatRequest{{Name: "Go"}, bot, bot, bot}, RequestId: randomID()}
	switch game {
	case "spades":
		request.Game = &pb.NewGameRequest_Spades{Spades: &pb.SpadesRules{MaxHands: proto.Int32(2)}}
	case "stortok":
		request.Game = &pb.NewGameRequest_Stortok{Stortok: &pb.StortokRules{Deals: proto.Int32(1)}}
	default:
		return nil, fmt.Errorf("there is no game %q; choose spades or stortok", game)
	}
	if key := os.Getenv("CARDTABLE_API_KEY"); key != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "x-api-key", key)
	}
	var created *pb.NewGameResponse
	err := retry(func() (err error) {
		created, err = client.NewGame(ctx, request)
		return err
	})
	return created, err
}

// follow moves whenever it is the bot's turn, until the game is over.
func follow(ctx context.Context, client pb.GameServiceClient, gameID string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	updates, err := client.Watch(ctx, &pb.WatchRequest{GameId: gameID})
	if err != nil {
		return err
	}
	for {
		update, err := updates.Recv()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		// Only the newest update has a view, and a heartbeat has none.
		if view := update.GetView(); view.GetYourTurn() {
			// Aborted means that the game has moved on, and a newer view is on its way.
			if err := move(ctx, client, view); err != nil && status.Code(err) != codes.Aborted {
				return err
			}
		} else if result := view.GetResult(); result != nil {
			var names []string
			for _, seat := range result.Winners {
				names = append(names, view.Players[seat].Name)
			}
			fmt.Println("Game over. Winners:", strings.Join(names, ", "))
		}
	}
}

// move makes one of the moves that the view lists, so the bot needs no rules.
// With the etag, it applies to that view or not at all.
func move(ctx context.Context, client pb.GameServiceClient, view *pb.View) (err error) {
	bid := &pb.BidRequest{GameId: view.GameId, Etag: view.Etag}
	play := &pb.PlayRequest{GameId: view.GameId, Etag: view.Etag}
	switch legal := view.Legal; {
	case legal.BlindOffered:
		bid.Action = &pb.BidRequest_Blind{Blind: false}
	case len(legal.Bids) > 0:
		bid.Action = &pb.BidRequest_Tricks{Tricks: legal.Bids[len(legal.Bids)/4]}
	case len(legal.Cards) > 0:
		play.Action = &pb.PlayRequest_Card{Card: legal.Cards[0]}
	default:
		play.Action = &pb.PlayRequest_PickUp{PickUp: true}
	}
	if bid.Action != nil {
		_, err = client.Bid(ctx, bid)
	} else {
		_, err = client.Play(ctx, play)
	}
	return err
}

// retry tries again for some seconds while the service is unavailable, as in an upgrade.
func retry(call func() error) error {
	for pause := 100 * time.Millisecond; ; pause *= 2 {
		if err := call(); status.Code(err) != codes.Unavailable || pause > 10*time.Second {
			return err
		}
		time.Sleep(pause)
	}
}

// randomID makes a request id, with which a repeated NewGame returns the same game.
func randomID() string {
	id := make([]byte, 16)
	if _, err := rand.Read(id); err != nil {
		log.Fatal(err)
	}
	return hex.EncodeToString(id)
}
