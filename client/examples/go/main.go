// Calls graphinfo through stock gRPC stubs: go run . ADDRESS
package main

//go:generate bash generate.sh

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "example/graphinfov1"
)

const chunkBytes = 1 << 20

func gaussian(count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = rand.NormFloat64()
	}
	return values
}

// upload stores a row-major table on the server and returns its id.
func upload(ctx context.Context, datasets pb.DatasetsClient, values []float64, shape ...int32) (string, error) {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		return "", err
	}
	stream, err := datasets.Upload(ctx)
	if err != nil {
		return "", err
	}
	layout := &pb.Layout{Shape: shape, Dtype: pb.DataType_DATA_TYPE_FLOAT64}
	for piece := range slices.Chunk(data, chunkBytes) {
		err := stream.Send(&pb.Chunk{Layout: layout, Data: piece})
		if err == io.EOF {
			break // The server ended the call; CloseAndRecv says why.
		}
		if err != nil {
			return "", err
		}
		layout = nil // Only the first chunk has one.
	}
	reply, err := stream.CloseAndRecv()
	return reply.GetDatasetId(), err
}

func run(address string) error {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	estimators := pb.NewEstimatorsClient(conn)

	// The server stops computing when the deadline passes.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+os.Getenv("GRAPHINFO_TOKEN"))

	// A small array travels in the request.
	x := &pb.Array{Shape: []int32{10_000, 2}, Values: gaussian(10_000 * 2)}
	reply, err := estimators.Entropy(ctx, &pb.EntropyRequest{X: x})
	if err != nil {
		return err
	}
	fmt.Printf("inline: %.4f nats\n", reply.GetValue())

	// A large one is uploaded once, and then named in any number of calls.
	id, err := upload(ctx, pb.NewDatasetsClient(conn), gaussian(200_000*3), 200_000, 3)
	if err != nil {
		return err
	}
	x = &pb.Array{Source: &pb.Array_DatasetId{DatasetId: id}}
	reply, err = estimators.Entropy(ctx, &pb.EntropyRequest{X: x})
	if err != nil {
		return err
	}
	fmt.Printf("uploaded: %.4f nats\n", reply.GetValue())

	// Bad input gets INVALID_ARGUMENT, with a message fit to show a user.
	x = &pb.Array{Values: []float64{1, 2, math.NaN(), 4}}
	_, err = estimators.Entropy(ctx, &pb.EntropyRequest{X: x})
	if status.Code(err) != codes.InvalidArgument {
		return err
	}
	fmt.Println("refused:", status.Convert(err).Message())
	return nil
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run . ADDRESS")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
