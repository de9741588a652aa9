\\ Firoozbakht's conjecture, at 38 digits and with no error bound, up to the variable ARGUMENT.
default(realprecision, 38);
last = eval(getenv("ARGUMENT"));
n = 0; a = 2;
forprime(q = 3, , n++; if(n > last, break); my(b = exp(log(q)/(n + 1))); if(b >= a, quit(1)); a = b);
quit(0);
