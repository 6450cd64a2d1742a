# GRAPHINFO_HOST=lab.example.org docker compose -f deploy/compose.yaml up --detach
name: graphinfo
services:
  graphinfo:
    build: ..
    # The server's certificate and its invitations take this name.
    hostname: ${GRAPHINFO_HOST:?set it to the name by which users reach this machine}
    ports: ["50051:50051", "50052:50052"]
    volumes: [state:/var/lib/graphinfo]
    restart: unless-stopped
    stop_grace_period: 45s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
volumes:
  state:
