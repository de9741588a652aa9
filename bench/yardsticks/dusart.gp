\\ Dusart's lower bound on the n-th prime, at 38 digits and with no error bound, up to the variable ARGUMENT.
default(realprecision, 38);
last = eval(getenv("ARGUMENT"));
n = 1;
forprime(p = 3, , n++; if(n > last, break); my(L = log(n)); if(p <= n*(L + log(L) - 1), quit(1)));
quit(0);
