# A HighLow player in POSIX shell, speaking the wire protocol by itself: it swaps a middling
# card and bids the minimum. It uses only built-in commands, because a player cannot start
# processes. Most languages have a JSON library; use that rather than patterns like these.

# Sets $value to what follows "$1": in the message, up to the next comma or brace.
field() {
    value=${message##*\"$1\":}
    value=${value%%[,\}]*}
}

read -r message
field min_bid
bid=$value
echo '{"name": "Shell bot", "events": ["receive_card"]}'

while read -r message; do
    case $message in *'"card":'*) field card; card=$value ;; esac
    case $message in
        *'"make_bid"'*) answer=$bid ;;
        *'"make_move"'*) case $card in \"[6789T]*) answer=true ;; *) answer=false ;; esac ;;
        *) answer=null ;;
    esac
    field id
    echo "{\"id\": $value, \"answer\": $answer}"
done
