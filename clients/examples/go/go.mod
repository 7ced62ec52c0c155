module cardtable.example/bot

go 1.19
