\\ Robin's inequality, at 38 digits and with no error bound, up to the variable ARGUMENT.
default(realprecision, 38);
last = eval(getenv("ARGUMENT"));
c = exp(Euler);
for(n = 5041, last, if(sigma(n) >= c*n*log(log(n)), quit(1)));
quit(0);
